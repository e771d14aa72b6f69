"""Requests to outside services: time-outs, bounded retries, a size limit and a disk cache."""

import email.utils
import hashlib
import json
import os
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import requests
import urllib3

from livepapers import files
from livepapers.errors import InputError, quote
from livepapers.progress import Progress, silent

MAX_BYTES = 100_000_000
CONNECT_SECONDS = 10.0
READ_SECONDS = 60.0
DEADLINE_SECONDS = 180.0
ATTEMPTS = 4
FIRST_RETRY_SECONDS = 0.5  # doubles with each attempt
MAX_RETRY_AFTER_SECONDS = 30.0
MAX_REDIRECTS = 5
CACHE_DAYS = 30
CACHE_BYTES = 1_000_000_000
_CACHE_FORMAT = 1
_POLL_SECONDS = 0.1
# What parsing a reply of the wrong shape raises.
_GARBLED = (ValueError, LookupError, TypeError, AttributeError, RuntimeError)

Validator = Callable[[bytes], object]
"""Raises, or returns False, for content that is not what was asked for."""


class NotFound(InputError):
    """The service answered that it has no such thing."""


@dataclass(frozen=True)
class Reply:
    content: bytes
    next_url: str | None = None
    """The next page, from the `Link` header. It is on the same host."""


class _TryAgain(Exception):
    def __init__(self, problem: str, after: float = 0.0) -> None:
        self.problem, self.after = problem, after


def service_url(service: str, default: str) -> str:
    """A service's address, which `LIVEPAPERS_<SERVICE>_URL` overrides. It has no final slash."""
    variable = f"LIVEPAPERS_{re.sub(r'[^A-Z0-9]+', '_', service.upper())}_URL"
    url = os.environ.get(variable, "").strip() or default
    if _origin(url) is None:
        raise InputError(f"{variable} is {quote(url)}; it must be an http or https address.")
    return url.rstrip("/")


def same_host_url(base: str, link: str, service: str) -> str:
    """The address that a reply from `base` links to, provided that it stays on that host."""
    with suppress(ValueError):
        url = urljoin(base, link)
        if _origin(url) is not None and _origin(url) == _origin(base):
            return url
    raise InputError(f"{service} pointed to another host, {quote(link)}, which was not contacted.")


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
    except (ValueError, KeyError):
        return None
    # Parsers disagree on where the host ends around a backslash.
    plain = parts.scheme in ("http", "https") and "\\" not in parts.netloc
    return (parts.scheme, parts.hostname, port) if plain and parts.hostname else None


def fetch(
    url: str,
    *,
    service: str,
    data: bytes | None = None,
    content_type: str = "text/plain",
    cache: bool = True,
    validate: Validator | None = None,
    max_bytes: int = MAX_BYTES,
    progress: Progress = silent,
) -> bytes:
    """GET `url`, or POST `data` to it. `service` is the name that messages use."""
    request = _Request(url, service, data, content_type, max_bytes)
    return _obtain(request, cache, validate, progress).content


def fetch_page(
    url: str,
    *,
    service: str,
    cache: bool = True,
    validate: Validator | None = None,
    progress: Progress = silent,
) -> Reply:
    """GET one page of a longer list, with the address of the next."""
    return _obtain(_Request(url, service), cache, validate, progress)


def _obtain(
    request: "_Request", cache: bool, validate: Validator | None, progress: Progress
) -> Reply:
    service, max_bytes = request.service, request.max_bytes
    path = _cache_path(request.url, request.data) if cache else None
    saved = _load(path) if path else None
    if saved and not (len(saved[0].content) <= max_bytes and _is_valid(saved[0], validate)):
        saved = None
    if saved and saved[1] < CACHE_DAYS:
        return saved[0]
    try:
        reply = request.send(progress)
    except _TryAgain as failure:
        if saved:  # an old copy serves when the service cannot be reached
            return saved[0]
        raise InputError(f"{service} {failure.problem}.") from None
    if not _is_valid(reply, validate):
        raise InputError(f"{service} sent a reply that cannot be read. Try again later.")
    if path:
        _store(path, reply)
    return reply


def forget(url: str) -> None:
    """Drop the saved reply to a GET, once it is known to be out of date."""
    if path := _cache_path(url, None):
        with suppress(OSError):
            path.unlink()


def _is_valid(reply: Reply, validate: Validator | None) -> bool:
    try:
        return validate is None or validate(reply.content) is not False
    except _GARBLED:
        return False


@dataclass
class _Request:
    url: str
    service: str
    data: bytes | None = None
    content_type: str = ""
    max_bytes: int = MAX_BYTES
    share: float = 0.0
    abandoned: bool = False

    def send(self, progress: Progress) -> Reply:
        """Sockets block, so they get a thread, and this one watches the clock and the user."""
        self._stage, self._deadline = f"Asking {self.service}", time.monotonic() + DEADLINE_SECONDS
        progress(0.0, self._stage)
        outcome: Future[Reply] = Future()
        threading.Thread(target=self._run, args=(outcome,), daemon=True).start()
        try:
            while not wait([outcome], _POLL_SECONDS).done:
                progress(self.share, self._stage)
                if time.monotonic() > self._deadline:
                    raise _TryAgain("took too long to answer. Try again later")
            return outcome.result()
        finally:
            self.abandoned = True

    def _run(self, outcome: Future[Reply]) -> None:
        try:
            outcome.set_result(self._with_retries())
        except Exception as error:
            outcome.set_exception(error)

    def _with_retries(self) -> Reply:
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._attempt()
            except _TryAgain as failure:
                pause = max(failure.after, FIRST_RETRY_SECONDS * 2 ** (attempt - 1))
                late = time.monotonic() + pause > self._deadline
                if attempt >= ATTEMPTS or pause > MAX_RETRY_AFTER_SECONDS or late:
                    raise
                self._stage = f"Waiting to ask {self.service} again"
                time.sleep(pause)
                if self.abandoned:
                    raise

    def _attempt(self) -> Reply:
        url, data = self.url, self.data
        try:
            for _ in range(MAX_REDIRECTS + 1):
                with self._open(url, data) as response:
                    if not response.is_redirect:
                        self._check_status(response)
                        link = response.links.get("next", {}).get("url")
                        next_url = same_host_url(url, link, self.service) if link else None
                        return Reply(self._read(response), next_url)
                    url = same_host_url(url, response.headers["Location"], self.service)
                    data = None if response.status_code == 303 else data
        except (requests.Timeout, urllib3.exceptions.TimeoutError) as error:
            raise _TryAgain("took too long to answer. Try again later") from error
        except requests.exceptions.SSLError as error:
            raise InputError(f"{self.service}'s secure connection cannot be verified.") from error
        except requests.RequestException as error:
            raise _TryAgain("cannot be reached. Check the network connection") from error
        except urllib3.exceptions.HTTPError as error:
            raise _TryAgain("sent an incomplete reply. Try again later") from error
        raise InputError(f"{self.service} redirects in a circle. Try again later.")

    def _open(self, url: str, data: bytes | None) -> requests.Response:
        headers = {"User-Agent": "livepapers"}
        if data is not None:
            headers["Content-Type"] = self.content_type
        with _Session() as session:
            return session.request(
                "GET" if data is None else "POST",
                url,
                data=data,
                headers=headers,
                timeout=(CONNECT_SECONDS, READ_SECONDS),
                stream=True,
            )

    def _check_status(self, response: requests.Response) -> None:
        status = response.status_code
        if status in (404, 410):
            raise NotFound(f"{self.service} has no such entry.")
        if status in (408, 429) or status >= 500:
            after = _retry_after(response.headers.get("Retry-After", ""))
            state = "is busy" if status == 429 else "is not working"
            when = f"in {after:,.0f} seconds" if after > MAX_RETRY_AFTER_SECONDS else "later"
            raise _TryAgain(f"{state} (HTTP {status}). Try again {when}", after)
        if status != 200:
            raise InputError(f"{self.service} refused the request (HTTP {status}){_why(response)}.")

    def _read(self, response: requests.Response) -> bytes:
        length = response.headers.get("Content-Length", "")
        declared = int(length) if re.fullmatch("[0-9]{1,18}", length) else 0
        content = bytearray()
        self._stage = f"Downloading from {self.service}"
        while max(declared, len(content)) <= self.max_bytes and not self.abandoned:
            if not (chunk := response.raw.read1(1 << 16, decode_content=True)):
                return bytes(content)
            content += chunk
            self.share = min(1.0, response.raw.tell() / declared) if declared else 0.0
        raise InputError(f"{self.service} sent more than {self.max_bytes / 1e6:g} MB, the limit.")


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """None, since requests would otherwise read a redirect's body, however long it is."""


def _why(response: requests.Response) -> str:
    """The reason that a JSON error reply gives, to end a message with."""
    with suppress(*_GARBLED):
        body = json.loads(response.raw.read(4096, decode_content=True))
        return f": {quote(' '.join(body.get('messages') or [body['message']]), 200)}"
    return ""


def _retry_after(header: str) -> float:
    """Seconds to wait, from a number or a date."""
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", header.strip()):
        return float(header)
    try:
        return email.utils.parsedate_to_datetime(header).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0.0


def _cache_path(url: str, data: bytes | None) -> Path | None:
    key = hashlib.sha256(repr((url, data)).encode()).hexdigest()
    try:
        return files.cache_folder("web") / f"{key}.reply"
    except OSError:
        return None


def _checksum(reply: Reply) -> str:
    return hashlib.sha256(repr(reply.next_url).encode() + reply.content).hexdigest()


def _load(path: Path) -> tuple[Reply, float] | None:
    """A saved reply and its age in days. The file is a line of JSON, then the content."""
    with suppress(OSError, *_GARBLED):
        line, _, content = path.read_bytes().partition(b"\n")
        header = json.loads(line)
        files.check_format(path.name, header["format"], _CACHE_FORMAT)
        reply = Reply(content, header["next"])
        if header["sha256"] == _checksum(reply):
            return reply, (time.time() - path.stat().st_mtime) / 86_400
    return None


def _store(path: Path, reply: Reply) -> None:
    header = {"format": _CACHE_FORMAT, "sha256": _checksum(reply), "next": reply.next_url}
    with suppress(OSError):  # a full or read-only disk costs only the cache
        files.write_atomically(path, json.dumps(header).encode() + b"\n" + reply.content)
        entries = [(entry.stat(), entry) for entry in path.parent.glob("[!.]*.reply")]
        size = 0
        for status, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime):
            size += status.st_size
            if size > CACHE_BYTES:
                entry.unlink()
