"""The home page: one card for each lab in the catalogue."""

from pathlib import Path

import streamlit as st

from livepapers.catalogue import labs

PICTURES = Path(__file__).resolve().parents[1] / "assets" / "cards"

st.title("Live Papers", anchor=False)
st.markdown(
    "Papers from ICML 2025, turned into labs that you can touch: move a slider, bring your own "
    "data, or walk a room through a three-minute tour. Every number is computed or marked as "
    "quoted, and where a paper's claim does not show up, the lab says so."
)

grid = st.grid(3, min_column_width=320)
for lab in labs():
    with grid.container(border=True, height="stretch"):
        st.subheader(f"{lab.icon} {lab.title}", anchor=False)  # a card's own title clips g and y
        if (picture := PICTURES / f"{lab.package}.png").exists():
            st.image(picture, width="stretch", alt=f"A figure from the {lab.title} lab")
        with st.container(gap="xsmall", height="stretch"):
            st.markdown(f"**{lab.question}**")
            st.caption(lab.summary)
        with st.container(horizontal=True):
            script = f"{lab.package}.py"
            st.page_link(script, label="Open the lab", icon=":material/arrow_forward:")
            st.page_link(
                script,
                label="Take the tour",
                icon=":material/play_circle:",
                query_params={f"{lab.prefix}_tour": "1"},
            )
