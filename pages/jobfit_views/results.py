"""Tables of success probabilities, shown as percentages with their changes in points."""

import pandas as pd
import streamlit as st

_NUMBER = st.column_config.NumberColumn
_IN_HUNDREDTHS = {
    **{name: _NUMBER(format="%.1f%%") for name in ("Reach", "Alone", "With the AI")},
    **{name: _NUMBER(f"{name} (points)", format="%+.1f") for name in ("Gain", "Compression")},
}


def show_results(table: pd.DataFrame, alt: str) -> None:
    scaled = table.assign(**{name: 100 * table[name] for name in _IN_HUNDREDTHS if name in table})
    st.dataframe(scaled, hide_index=True, column_config=_IN_HUNDREDTHS, placeholder="–", alt=alt)
