"""Long work on its own thread, which stops when it is cancelled or nobody is waiting for it."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar, cast

from livepapers.progress import Cancelled, Progress

T = TypeVar("T")
ABANDONED_AFTER_SECONDS = 10.0  # long enough for a dropped connection to come back


class Job(Generic[T]):
    """Starts `work(progress)` at once. Stopping takes effect at its next progress report."""

    def __init__(
        self, work: Callable[[Progress], T], wanted: Callable[[], bool] = lambda: True
    ) -> None:
        self.share, self.stage = 0.0, ""
        self.cancelled = False
        self._wanted, self._last_wanted = wanted, time.monotonic()
        self._value: T | None = None
        self._error: Exception | None = None
        self._finished = threading.Event()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def wait(self, seconds: float = 0.0) -> bool:
        """Whether the work has ended, after waiting up to `seconds` for it."""
        return self._finished.wait(seconds)

    def cancel(self) -> None:
        self.cancelled = True

    def result(self) -> T:
        """Wait for the work; return its value or raise its error."""
        self._finished.wait()
        if self._error is not None:
            raise self._error.with_traceback(self._traceback)
        return cast(T, self._value)

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self._value = work(self._report)
        except Cancelled:
            self._error, self._traceback = Cancelled(), None  # lets go of the work's arrays
        except Exception as error:
            self._error, self._traceback = error, error.__traceback__
        finally:
            self._finished.set()

    def _report(self, share: float, stage: str) -> None:
        if self._wanted():
            self._last_wanted = time.monotonic()
        elif time.monotonic() - self._last_wanted > ABANDONED_AFTER_SECONDS:
            self.cancel()
        if self.cancelled:
            raise Cancelled
        self.share, self.stage = min(1.0, max(0.0, float(share))), stage
