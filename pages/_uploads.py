"""Uploads that belong to one visitor and survive a change of tab or page."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import streamlit as st

from livepapers import InputError
from livepapers.text import markdown_text
from pages._display import show_error

T = TypeVar("T")


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    @cached_property
    def digest(self) -> str:
        """A cache key for the content. Streamlit hashes only a sample of large data."""
        return hashlib.sha256(self.content).hexdigest()


@dataclass
class _Slot:
    value: Any = None
    names: str = ""
    digest: str = ""
    error: str = ""
    generation: int = 0  # a new widget key empties the uploader, which frees the raw bytes


def upload(
    label: str,
    key: str,
    parse: Callable[..., T],
    *,
    help: str,
    types: Sequence[str] | None = None,
    multiple: bool = False,
    on_change: Callable[[T | None], None] | None = None,
) -> T | None:
    """An uploader. Returns `parse(*uploads)` for the last upload that `parse` accepted.

    A refused file shows its message and leaves the earlier one in use. `on_change` runs before the
    page does, with the new value or None after removal, so it may set controls.
    """
    slot = _slot(key)
    widget_key = f"{key}_file{slot.generation}"

    def accept(value: T | None, names: str = "", digest: str = "") -> None:
        slot.value, slot.names, slot.digest, slot.error = value, names, digest, ""
        if on_change:
            on_change(value)

    def receive() -> None:
        picked: Any = st.session_state.get(widget_key) or []
        files = [Upload(f.name, f.getvalue()) for f in (picked if multiple else [picked]) if f]
        if not files:
            return
        slot.generation += not multiple  # several files arrive one by one, so their widget stays
        try:
            names = ", ".join(file.name for file in files)
            accept(parse(*files), names, names + "".join(file.digest for file in files))
        except InputError as error:
            slot.error = str(error)

    def remove() -> None:
        slot.generation += 1
        accept(None)

    st.file_uploader(label, types, multiple, key=widget_key, help=help, on_change=receive)
    if slot.error:
        show_error(slot.error)
    if slot.names:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.caption(f"Using {markdown_text(slot.names)}", width="stretch")
            st.button("Remove", key=f"{key}_remove", type="tertiary", on_click=remove)
    value: T | None = slot.value
    return value


def uploaded(key: str) -> Any:
    """What `upload` with this key holds, for code that runs before it or on another tab."""
    return _slot(key).value


def upload_digest(key: str) -> str:
    """A token that changes with the accepted files, for caches and background jobs."""
    return _slot(key).digest


def _slot(key: str) -> _Slot:
    slot: _Slot = st.session_state.setdefault("_uploads", {}).setdefault(key, _Slot())
    return slot
