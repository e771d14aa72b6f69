"""Navigation, built from the catalogue. It imports no lab, so a page pays only for itself."""

import sys
from pathlib import Path

import streamlit as st

from livepapers.catalogue import labs
from pages._plot import preload

ROOT = Path(__file__).resolve().parents[1]
if str(ROOT) not in sys.path:  # background jobs import from `pages` after a run has ended
    sys.path.append(str(ROOT))

st.set_page_config(page_icon=ROOT / "assets" / "icon.svg", layout="wide")
st.logo(ROOT / "assets" / "icon.svg", size="large")
home = st.Page("home.py", title="Live Papers", default=True)
lab_pages = [
    st.Page(f"{lab.package}.py", title=lab.title, icon=lab.icon, url_path=lab.address)
    for lab in labs()
]
preload()
st.navigation([home, *lab_pages], position="top").run()
