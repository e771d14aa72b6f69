"""Serving the app on loopback and visiting it in Chromium, for tests, benchmarks and pictures."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import requests
from playwright.sync_api import Browser, Page, Route, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",  # WebGL without a GPU, for the 3D viewer
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
_IDLE = """() =>
    document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('[data-testid=stMain] h1')
    && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')
    && !document.querySelector('[role=figure]:empty')"""


def find_chromium() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("LIVEPAPERS_CHROMIUM") or next(
        filter(None, map(shutil.which, names)), None
    )


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]
    log: Path


@contextmanager
def serve(
    command: Sequence[str] | None = None, env: Mapping[str, str] | None = None, cwd: Path = ROOT
) -> Iterator[Server]:
    """Run the app (or `command`) on a free loopback port until the block ends."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = command or [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        process = subprocess.Popen(
            [*command, f"--server.port={port}"],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdout=log,
            stderr=log,
        )
        server = Server(f"http://127.0.0.1:{port}", process, Path(log.name))
        try:
            _wait_until_healthy(server)
            yield server
        finally:
            process.kill()
            process.wait()


def _wait_until_healthy(server: Server) -> None:
    deadline = time.monotonic() + 120
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            if requests.get(f"{server.url}/_stcore/health", timeout=5).ok:
                return
        except requests.RequestException:
            time.sleep(0.05)
    raise RuntimeError(f"The app did not start:\n{server.log.read_text()}")


@contextmanager
def launch() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)


class Visitor:
    """One person in a fresh browser profile. Requests that leave the app are blocked and listed."""

    def __init__(
        self, browser: Browser, url: str, *, dark: bool = False, width: int = 1440
    ) -> None:
        self.url = url
        self.context = browser.new_context(
            viewport={"width": width, "height": 900}, color_scheme="dark" if dark else "light"
        )
        self.context.set_default_timeout(90_000)
        self.outside_requests: list[str] = []
        self.script_errors: list[str] = []
        self.context.route(
            lambda address: address.startswith("http") and not address.startswith(url), self._block
        )
        self.page: Page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))

    def _block(self, route: Route) -> None:
        self.outside_requests.append(route.request.url)
        route.abort()

    def open(self, address: str) -> Page:
        """Go to a path such as `/parity?par_lam=4`, or a whole link, and wait for it."""
        self.page.goto(address if address.startswith("http") else self.url + address)
        return self.settle()

    def settle(self) -> Page:
        """Wait until the script has finished. Raises if the page shows a traceback."""
        for _ in range(2):  # twice, since a run may not have begun at the first look
            self.page.wait_for_timeout(250)
            self.page.wait_for_function(_IDLE)
        if (crash := self.page.get_by_test_id("stException")).count():
            raise AssertionError(crash.first.inner_text())
        return self.page

    def click(self, name: str, role: Any = "button") -> Page:
        """Click the button (or "tab", "link", "radio") whose name ends with `name`."""
        exact = self.page.get_by_role(role, name=name, exact=True)
        (exact if exact.count() else self.page.get_by_role(role, name=name)).first.click()
        return self.settle()

    def choose(self, key: str, option: str) -> Page:
        """Pick an option of the select box with this key."""
        self.page.locator(f".st-key-{key} input").click()
        self.page.get_by_role("option", name=option).first.click()
        return self.settle()

    def upload(self, key: str, name: str, content: bytes) -> Page:
        field = self.page.locator(f"[class*='st-key-{key}_file'] input[type=file]")
        field.set_input_files(
            {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        )
        self.page.wait_for_timeout(500)
        return self.settle()

    def download(self, key: str) -> bytes:
        """The file behind the download button with this key."""
        with self.page.expect_download() as started:
            self.page.locator(f".st-key-{key} button:visible").first.click()
        return started.value.path().read_bytes()

    def answer(self) -> str:
        return self.page.locator(".st-key-answer").inner_text().replace("\u2060", "")
