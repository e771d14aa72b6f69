"""Controls that live in the page's link, survive a page switch, and can be reset.

A key starts with the lab's prefix and is the link parameter, so released keys never change.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import streamlit as st

T = TypeVar("T")
N = TypeVar("N", int, float)
Values = Mapping[str, object]
"""Control values by key."""


def _linked(key: str, default: object) -> dict[str, Any]:
    st.session_state.setdefault("_defaults", {})[key] = default
    return {"key": key, "bind": "query-params", "persist_state": "session"}


def slider(
    label: str, key: str, low: N, high: N, default: N, step: N, *, help: str, **more: Any
) -> N:
    return st.slider(label, low, high, default, step, help=help, **_linked(key, default), **more)


def number(
    label: str, key: str, low: N, high: N, default: N, step: N, *, help: str, **more: Any
) -> N:
    linked = _linked(key, default)
    return type(default)(
        st.number_input(label, low, high, default, step, help=help, **linked, **more)
    )


def optional_number(
    label: str, key: str, low: int, high: int, *, help: str, **more: Any
) -> int | None:
    """A whole number that may be left empty."""
    linked = _linked(key, None)
    return cast(int | None, st.number_input(label, low, high, None, 1, help=help, **linked, **more))


def toggle(label: str, key: str, default: bool = False, *, help: str, **more: Any) -> bool:
    return st.toggle(label, default, help=help, **_linked(key, default), **more)


def text(label: str, key: str, default: str = "", *, help: str, **more: Any) -> str:
    return st.text_input(label, default, help=help, **_linked(key, default), **more) or ""


def choice(
    label: str,
    key: str,
    options: Mapping[T, str],
    default: T | None = None,
    *,
    help: str,
    style: str = "select",
    aliases: Mapping[str, T] | None = None,
    **more: Any,
) -> T:
    """One of `options` (value to label), as a "select", "radio", "segments" or "slider".

    Links carry the label. When you reword one, keep the old wording in `aliases`.
    """
    values = list(options)
    default = values[0] if default is None else default
    follow_alias(
        key, {**{str(value): value for value in values}, **(aliases or {})}, options.values()
    )
    if st.session_state.get(key, default) not in values:
        st.session_state[key] = default
    shared = {"format_func": options.get, "help": help, **_linked(key, default), **more}
    if style == "segments":
        return cast(
            T, st.segmented_control(label, values, default=default, required=True, **shared)
        )
    if style == "slider":
        return st.select_slider(label, values, default, **shared)
    if style == "radio":
        return st.radio(label, values, values.index(default), **shared)
    return cast(T, st.selectbox(label, values, values.index(default), **shared))


def follow_alias(key: str, aliases: Mapping[str, object], current: Any = ()) -> None:
    """Honour a link that names an option by something other than its current label."""
    asked = st.query_params.get(key, "")
    if asked and key not in st.session_state and asked in aliases and asked not in current:
        st.session_state[key] = aliases[asked]


def assign(values: Values) -> None:
    """Set controls. Call it from a callback, or before the controls are drawn."""
    st.session_state.update(values)


def reset(prefix: str) -> None:
    """Return a lab's controls to their defaults."""
    defaults = st.session_state.get("_defaults", {})
    assign({key: value for key, value in defaults.items() if key.startswith(f"{prefix}_")})


@contextmanager
def presets(
    key: str, named: Mapping[str, Values], *, help: str, label: str = "Preset"
) -> Iterator[None]:
    """A preset picker above the controls drawn in this block. It reads "Custom" if none fits."""
    slot = st.container()
    try:
        yield
    finally:
        st.session_state[key] = next((name for name, v in named.items() if _is_set(v)), None)
        slot.selectbox(
            label,
            list(named),
            index=None,
            key=key,
            placeholder="Custom",
            help=help,
            on_change=lambda: assign(named.get(st.session_state[key], {})),
        )


def _is_set(values: Values) -> bool:
    def same(wanted: object, found: object) -> bool:
        if isinstance(wanted, float) and isinstance(found, int | float):
            return math.isclose(wanted, found, abs_tol=1e-12)
        return wanted == found

    return all(same(value, st.session_state.get(key, value)) for key, value in values.items())


def tabs(key: str, labels: Sequence[str], aliases: Mapping[str, str] | None = None) -> Any:
    """Linked tabs. Returns the open one's label and container, so that the rest do no work."""
    follow_alias(key, aliases or {})
    containers = st.tabs(labels, key=key, bind="query-params")
    return next(pair for pair in zip(labels, containers, strict=True) if pair[1].open)
