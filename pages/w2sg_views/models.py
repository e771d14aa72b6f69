"""Models shared by all visitors, and a cache of embeddings that belongs to one."""

import gc
import tempfile
from typing import TYPE_CHECKING

import streamlit as st

from livepapers.progress import Progress
from livepapers.w2sg.embedding import load_encoder

if TYPE_CHECKING:
    from livepapers.w2sg.encoder import Encoder


def _free(evicted: object) -> None:
    gc.collect()  # the server's own collection after each run is turned off


@st.cache_resource(max_entries=2, show_spinner=False, on_release=_free)
def _encoder(name: str) -> "Encoder":
    return load_encoder(name)


def load(name: str, progress: Progress) -> "Encoder":
    """The model has been downloaded by now, so there is no progress to report."""
    return _encoder(name)


def visitor_cache() -> tempfile.TemporaryDirectory[str]:
    """A folder that is deleted with the visitor's session."""
    if "_w2s_cache" not in st.session_state:
        st.session_state["_w2s_cache"] = tempfile.TemporaryDirectory(
            prefix="livepapers-", ignore_cleanup_errors=True
        )
    cache: tempfile.TemporaryDirectory[str] = st.session_state["_w2s_cache"]
    return cache
