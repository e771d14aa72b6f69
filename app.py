"""Launcher: `streamlit run app.py`.

The shell is a separate script because Streamlit would otherwise treat `pages/` as a legacy
multipage app, and serve the first deep link after a restart without navigation.
"""

import importlib
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from pages._bursts import Bursts

# A slider's matrices are small, and extra BLAS threads only spin on the cores that the browser and
# other visitors need. torch has its own threads. This must be set before NumPy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ROOT = Path(__file__).resolve().parent
if (ROOT / "core").is_dir():  # a bare checkout runs without being installed
    sys.path.insert(0, str(ROOT / "core"))


def _import_ahead() -> None:
    for name in ("pandas", "scipy.special", "livepapers.charts"):
        importlib.import_module(name)


@asynccontextmanager
async def _lifespan(_: st.App) -> AsyncIterator[None]:
    # What every lab needs loads while the browser is still fetching the page.
    threading.Thread(target=_import_ahead, daemon=True).start()
    yield


app = st.App(
    ROOT / "pages" / "_shell.py",
    routes=[Mount("/assets", app=StaticFiles(directory=ROOT / "assets"))],
    middleware=[Middleware(Bursts)],
    lifespan=_lifespan,
)
