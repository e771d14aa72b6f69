"""Long work with progress and cancel. It belongs to one visitor and survives a page switch."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from livepapers import InputError
from livepapers.jobs import Job
from livepapers.progress import Progress
from livepapers.text import markdown_text
from pages._display import show_error, show_notice

T = TypeVar("T")
INLINE_SECONDS = 0.9  # work that ends sooner never shows a progress bar


def background(
    key: str,
    token: Hashable,
    work: Callable[[Progress], T],
    *,
    label: str,
    button: str | None = None,
) -> T | None:
    """The result of `work`, or None while this draws its button, its progress or its error.

    `token` stands for the work's inputs: when it changes, the old job is cancelled. With `button`
    the work waits for a click; without, it starts at once. `work` must not call Streamlit.
    """
    job: Job[T] | None = _current(key, token)
    if job is None:
        slot = st.empty()
        if button and not slot.button(button, key=f"{key}_start", type="primary"):
            return None
        slot.empty()
        job = _start(key, token, work)
        job.wait(INLINE_SECONDS)
    if job.cancelled:
        show_notice(f"{label} was cancelled.")
    elif not job.wait():
        _show_progress(key, job, label)
        return None
    else:
        try:
            return job.result()
        except InputError as error:
            show_error(error)
    st.button("Try again", key=f"{key}_again", on_click=_restart, args=(key, token, work))
    return None


def finished(key: str, token: Hashable) -> Any:
    """The result of this job if it has succeeded, else None. Draws nothing."""
    job = _current(key, token)
    if job is None or job.cancelled or not job.wait():
        return None
    try:
        return job.result()
    except InputError:
        return None


def _jobs() -> dict[str, tuple[Hashable, Job[Any]]]:
    jobs: dict[str, tuple[Hashable, Job[Any]]] = st.session_state.setdefault("_jobs", {})
    return jobs


def _current(key: str, token: Hashable) -> Job[Any] | None:
    if key not in _jobs():
        return None
    started_for, job = _jobs()[key]
    if started_for == token:
        return job
    if not job.wait():
        job.cancel()
        del _jobs()[key]
    return None


def _start(key: str, token: Hashable, work: Callable[[Progress], T]) -> Job[T]:
    context = get_script_run_ctx()
    server = runtime.get_instance() if runtime.exists() else None
    visitor = context.session_id if context else ""
    job = Job(work, wanted=lambda: server is None or bool(server.is_active_session(visitor)))
    _jobs()[key] = (token, job)
    return job


def _restart(key: str, token: Hashable, work: Callable[[Progress], object]) -> None:
    _start(key, token, work).wait(INLINE_SECONDS)


@st.fragment(run_every=0.4)
def _show_progress(key: str, job: Job[Any], label: str) -> None:
    if job.wait() or job.cancelled:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.share, markdown_text(job.stage or label))
        st.button("Cancel", key=f"{key}_cancel", on_click=job.cancel)
