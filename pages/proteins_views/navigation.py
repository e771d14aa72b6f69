"""One-click ways from a protein, a probe or a chart to a latent, and back."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from livepapers.charts import Chart
from pages._controls import assign
from pages._display import show_chart, show_notice
from pages._plot import Point


def go_to(view: str | None, latent: int, **more: object) -> None:
    assign({"prot_latent": int(latent), **({"prot_view": view} if view else {}), **more})


def _fresh_key(key: str) -> tuple[str, Callable[[], None]]:
    """A key that changes after each pick, so that no stale selection stays highlighted."""
    count = st.session_state.setdefault(f"_{key}_picks", 0)
    return f"{key}_{count}", lambda: assign({f"_{key}_picks": count + 1})


def clickable_chart(chart: Chart, key: str) -> None:
    """A chart whose points carry a latent as their `customdata`."""

    def pick(point: Point) -> None:
        if isinstance(latent := point["customdata"], int):
            go_to(None, latent)

    show_chart(chart, key, pick)


def latent_table(
    table: pd.DataFrame, key: str, columns: dict[str, Any], alt: str, view: str | None = None
) -> None:
    """A table indexed by latent, in which picking a row selects that latent."""
    widget, renew = _fresh_key(key)
    latents: Sequence[int] = table.index.tolist()

    def pick() -> None:
        for row, _ in st.session_state[widget]["selection"]["cells"][:1]:
            go_to(view, latents[row])
            renew()

    st.dataframe(
        table.reset_index(),
        key=widget,
        on_select=pick,
        selection_mode="single-cell",
        hide_index=True,
        column_order=["latent", *columns],
        column_config={"latent": st.column_config.NumberColumn("Latent", format="%d"), **columns},
        height=min(352, 37 + 35 * max(1, len(table))),
        placeholder="",
        alt=alt,
    )


def explain_missing_atlas() -> None:
    show_notice(
        "This view needs an atlas, and this autoencoder has none. Build one, then upload it "
        "under Sparse autoencoder in the sidebar."
    )
    st.code(
        "livepapers proteins atlas proteins.fasta --sae CHECKPOINT --out mine.atlas",
        language="bash",
    )
