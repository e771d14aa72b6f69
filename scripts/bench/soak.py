"""One server under long use: its memory, eight visitors at once, and jobs that nobody wants."""

import io
import itertools
import random
import re
import time
import uuid
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import psutil
from playwright.sync_api import Browser
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from livepapers.catalogue import lab
from livepapers.jobs import ABANDONED_AFTER_SECONDS
from scripts.bench.measure import Row
from scripts.bench.repaint import drag_slider
from scripts.chromium import Server, Visitor, launch, serve

CROWD_SECONDS = 300
MOVES, WARM_UP_MOVES = 1000, 60
ALLOWED_GROWTH = 0.15
CPU_SAMPLE_SECONDS = 2
START_SECONDS, RUN_SECONDS = 3, 90  # how long a page may take to begin a run, and to end it
GRACE_SECONDS = 1  # a job stops at its next progress report
BUSY_CORES, IDLE_CORES = 0.3, 0.05

# Two sliders a lab, so that scenarios seldom repeat and caches keep filling.
SLIDERS = {
    "jobfit": ("job_human_decision", "job_ai_action"),
    "parity": ("par_t0", "par_lam"),
    "performative": ("perf_alpha", "perf_lam"),
    "w2sg": ("w2s_beta_strong", "w2s_alpha_strong"),
    "proteins": ("prot_max_share",),
}
# The labs whose results carry text from inside a file get two visitors, with equal file names.
CROWD = (*SLIDERS, "jobfit", "w2sg", "proteins")
LONG_JOB = "/parity?par_view=Sweep&par_length=64&par_steps=30000"

# Streamlit prints a page's crash in colour, with no "Traceback" line.
_LOG_ERROR = re.compile(r"Traceback|ERROR|CRITICAL|Error: |Exception|\.py\S*:\d+ in ")


class User(Visitor):
    """A visitor to one lab, who reads all that the server sends, whether or not it gets drawn."""

    def __init__(self, browser: Browser, url: str, package: str, seed: int) -> None:
        super().__init__(browser, url)
        self.package, self.random = package, random.Random(seed)
        self.marker = f"marker{uuid.uuid4().hex[:8]}"
        self.markers_sent: set[str] = set()
        self.tracebacks: list[str] = []
        self._shares: dict[str, float] = {}
        self.runs: list[tuple[float, float]] = []  # when each began and ended
        self._began = self._acted = 0.0
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._receive))

    def _receive(self, frame: bytes | str) -> None:
        assert isinstance(frame, bytes)
        self.markers_sent.update(re.findall(r"marker[0-9a-f]{8}", frame.decode("latin-1")))
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            self._began = time.monotonic()
        elif message.HasField("script_finished"):
            if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                self.runs.append((self._began, time.monotonic()))
            self._began = 0.0  # so that a progress bar's tick is not taken for a run under way
        elif message.delta.new_element.HasField("exception"):
            self.tracebacks.append(message.delta.new_element.exception.message)

    def move_slider(self) -> None:
        """Let go at a new place, and do not wait for the result."""
        key = self.random.choice(SLIDERS[self.package])
        share = self.random.uniform(0.1, 0.9)
        while abs(share - self._shares.get(key, -1)) < 0.2:  # too near may be the same value
            share = self.random.uniform(0.1, 0.9)
        self._shares[key] = share
        self.page.locator(f".st-key-{key}").evaluate("e => e.scrollIntoView({block: 'center'})")
        self._acted = time.monotonic()
        drag_slider(self, key, share)

    def switch_tab(self) -> None:
        tabs = self.page.locator(f".st-key-{lab(self.package).prefix}_view [role=tablist]").first
        self._acted = time.monotonic()
        self.random.choice(tabs.get_by_role("tab", selected=False).all()).click()

    def finish(self) -> bool:
        """Wait for the run that the last action began. False if it began none."""
        while not self.runs or self.runs[-1][0] < self._acted:
            self.page.wait_for_timeout(20)
            waited = time.monotonic() - self._acted
            if waited > START_SECONDS and self._began < self._acted:
                return False
            if waited > RUN_SECONDS:
                raise TimeoutError(f"A run of {self.package} did not end.")
        return True

    def sees_own_data(self) -> bool:
        self.click("Your data", "tab")
        return self.marker in self.page.inner_text("body").replace("\u2060", "")


def _bring_role(user: User) -> None:
    user.open("/job-fit?job_view=Your+data&job_data=Upload+roles")
    rows = "".join(f"{user.marker},Task {n % 3},Skill {n},0.{n + 2}\n" for n in range(6))
    user.upload("job_roles", "roles.csv", f"role,task,skill,level\n{rows}".encode())


def _bring_strings(user: User) -> None:
    user.open("/parity?par_view=Your+data&par_source=Table&par_steps=500")
    user.upload("par_table", f"{user.marker}.csv", b"string,label\naab,1\nab,0\nb,0\n")
    user.click("Use it in every tab")


def _bring_log(user: User) -> None:
    user.open("/performative?perf_view=Your+data")
    user.upload("perf_log", f"{user.marker}.csv", user.download("perf_counts"))


def _bring_embeddings(user: User) -> None:
    rng = np.random.default_rng(user.random.randrange(1000))
    strong = rng.standard_normal((300, 32))
    weak = {f"{user.marker} {n}": strong[:, :8] + n * rng.random((300, 8)) for n in range(1, 6)}
    np.savez(stream := io.BytesIO(), allow_pickle=False, strong=strong, **weak)
    user.open("/weak-to-strong?w2s_view=Your+data")
    user.upload("w2s_embeddings", "embeddings.npz", stream.getvalue())
    user.page.get_by_role("button", name="Open the ranking").click()


def _bring_protein(user: User) -> None:
    sequence = "".join(user.random.choices("ACDEFGHIKLMNPQRSTVWY", k=120))
    field = user.open("/proteins?prot_source=paste").locator("textarea")
    field.fill(f">{user.marker}\n{sequence}")
    field.press("Control+Enter")
    user.page.get_by_text("ESM-2 ran on").wait_for()


BRING: dict[str, Callable[[User], None]] = {
    "jobfit": _bring_role,
    "parity": _bring_strings,
    "performative": _bring_log,
    "w2sg": _bring_embeddings,
    "proteins": _bring_protein,
}


def _log_errors(server: Server) -> int:
    return sum(bool(_LOG_ERROR.search(line)) for line in server.log.read_text().splitlines())


def _move_sliders(users: Sequence[User], count: int) -> None:
    """Only moves that ran the page count. Each visitor moves while the others' pages run."""
    for user in users:
        user.move_slider()
    done = 0
    for attempts, user in enumerate(itertools.cycle(users)):
        done += user.finish()
        if done >= count:
            break
        if attempts > 2 * done + 20:
            raise RuntimeError("Dragging the sliders does not run the page.")
        user.move_slider()
    for user in users:
        user.finish()


def _memory(browser: Browser, server: Server) -> Row:
    # This runs first and without the protein lab: torch would make any growth a smaller share.
    packages = [package for package in SLIDERS if package != "proteins"]
    users = [User(browser, server.url, package, seed) for seed, package in enumerate(packages)]
    for user in users:
        page = user.open(f"/{lab(user.package).address}")
        # Painting is most of a move's cost, and the server does the same work without it.
        page.add_style_tag(content="[data-testid=stMain] { display: none !important }")
        page.set_viewport_size({"width": 800, "height": 300})
    sizes = []
    for count in (WARM_UP_MOVES, MOVES):
        _move_sliders(users, count)
        sizes.append(psutil.Process(server.process.pid).memory_info().rss / 1e6)
    growth, crashes = sizes[1] / sizes[0] - 1, sum(len(user.tracebacks) for user in users)
    for user in users:
        user.context.close()
    return Row(
        f"Resident memory after {MOVES:,} slider moves in {len(users)} labs",
        f"{growth:+.1%} ({sizes[0]:.0f} to {sizes[1]:.0f} MB), {crashes} tracebacks",
        f"under {ALLOWED_GROWTH:.0%}",
        growth < ALLOWED_GROWTH and not crashes,
    )


def _most_at_once(users: Sequence[User]) -> int:
    spans = [run for user in users for run in user.runs]
    return max(sum(start <= moment < end for start, end in spans) for moment, _ in spans)


def _crowd(browser: Browser, server: Server) -> Iterator[Row]:
    users = [User(browser, server.url, package, seed) for seed, package in enumerate(CROWD)]
    for user in users:
        BRING[user.package](user)
    actions, end = 0, time.monotonic() + CROWD_SECONDS
    while time.monotonic() < end:
        for user in users:
            (user.switch_tab if user.random.random() < 0.3 else user.move_slider)()
        actions += sum(user.finish() for user in users)
    at_once = _most_at_once(users)
    own = sum(user.sees_own_data() and user.marker in user.markers_sent for user in users)
    leaks = sum(len(user.markers_sent - {user.marker}) for user in users)
    errors = {
        "tracebacks": sum(len(user.tracebacks) for user in users),
        "script errors": sum(len(user.script_errors) for user in users),
        "error lines in the server's log": _log_errors(server),
    }
    for user in users:
        user.context.close()
    yield Row(
        f"{len(users)} visitors for {CROWD_SECONDS} s: {actions:,} slider moves and tab switches, "
        f"up to {at_once} running at once",
        ", ".join(f"{count} {kind}" for kind, count in errors.items()),
        "no error",
        at_once > 1 and not any(errors.values()),
    )
    yield Row(
        "Each visitor's own data",
        f"{own} of {len(users)} see theirs; {leaks} markers were sent to someone else",
        "all, and none",
        own == len(users) and not leaks,
    )


def _cores(server: Server) -> float:
    return float(psutil.Process(server.process.pid).cpu_percent(CPU_SAMPLE_SECONDS)) / 100


def _stopped_job(
    browser: Browser, server: Server, how: str, stop: Callable[[Visitor], object], seconds: float
) -> Row:
    visitor = Visitor(browser, server.url)
    page = visitor.open(LONG_JOB)
    page.locator(".st-key-par_run_cancel").wait_for(state="detached")  # the page's own training
    visitor.settle().locator(".st-key-par_sweep_start button").click()
    page.locator(".st-key-par_sweep_cancel button").wait_for()
    busy = _cores(server)
    progress = page.get_by_role("progressbar").last
    before = float(progress.get_attribute("aria-valuenow") or 0)
    stop(visitor)
    time.sleep(seconds)
    idle = _cores(server)
    visitor.context.close()
    # A job that was about to end would free the CPU whether or not it was stopped.
    had_long_to_go = before / CPU_SAMPLE_SECONDS * (seconds + 2 * CPU_SAMPLE_SECONDS) < 100
    return Row(
        f"The server's CPU {seconds:g} s after a long job is {how}",
        f"{idle:.2f} cores, from {busy:.2f} with the job {before:.0f}% done",
        f"under {IDLE_CORES} cores",
        had_long_to_go and busy > BUSY_CORES and idle < IDLE_CORES,
    )


def _jobs(browser: Browser, server: Server) -> Iterator[Row]:
    def cancel(visitor: Visitor) -> None:
        visitor.page.locator(".st-key-par_sweep_cancel button").click()

    def leave(visitor: Visitor) -> None:
        visitor.context.close()

    yield _stopped_job(browser, server, "cancelled", cancel, GRACE_SECONDS)
    yield _stopped_job(browser, server, "abandoned", leave, ABANDONED_AFTER_SECONDS + GRACE_SECONDS)


def run() -> Iterator[Row]:
    with launch() as browser, serve() as server:
        yield _memory(browser, server)
        yield from _jobs(browser, server)  # before the crowd, whose own jobs outlive it by 10 s
        yield from _crowd(browser, server)
