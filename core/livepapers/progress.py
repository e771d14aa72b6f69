"""How long work reports progress. A callback cancels the work by raising `Cancelled`."""

import sys
import time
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


def terminal_progress() -> Progress:
    """A callback that writes to standard error: in place on a terminal, seldom in a log."""
    interval = 0.2 if sys.stderr.isatty() else 10.0
    ending = "\x1b[K\r" if sys.stderr.isatty() else "\n"
    shown_at = -interval

    def report(share: float, stage: str) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at >= interval:
            shown_at = time.monotonic()
            sys.stderr.write(f"{share:4.0%} {stage}{ending}")
            sys.stderr.flush()

    return report
