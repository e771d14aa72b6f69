"""How long work reports progress. A callback cancels the work by raising `Cancelled`."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done (0 to 1) and a short description of the current stage."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def silent(share: float, stage: str) -> None:
    """The default callback: report nothing."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A callback for one stage, whose 0 to 1 covers `start` to `end` of the whole."""
    return lambda share, stage: progress(start + share * (end - start), stage)
