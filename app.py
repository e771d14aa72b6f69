"""Launcher: `streamlit run app.py`.

The shell is a separate script because Streamlit would otherwise treat `pages/` as a legacy
multipage app, and serve the first deep link after a restart without navigation.
"""

import sys
from pathlib import Path

import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

ROOT = Path(__file__).resolve().parent
if (ROOT / "core").is_dir():  # a bare checkout runs without being installed
    sys.path.insert(0, str(ROOT / "core"))

app = st.App(
    ROOT / "pages" / "_shell.py",
    routes=[Mount("/assets", app=StaticFiles(directory=ROOT / "assets"))],
)
