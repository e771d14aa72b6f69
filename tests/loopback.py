"""A scripted HTTP server on 127.0.0.1, which stands in for outside services."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from livepapers import web


@dataclass(frozen=True)
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    """A `Content-Length` here overrides the true one, and None leaves it out."""
    delay: float = 0.0
    """Seconds before the first byte."""
    drip: float = 0.0
    """Seconds after each byte of the body."""


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: bytes


HANG_UP = Reply(status=0)
"""Closes the connection without an answer."""


def json_reply(value, **more):
    return Reply(json.dumps(value).encode(), **more)


class Loopback:
    """`with Loopback() as server`. Paths that have no script get a 404."""

    def __init__(self):
        self.requests = []
        self._scripts = {}
        self._closing = threading.Event()
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                answer(self)

            do_POST = do_HEAD = do_GET

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def on(self, path, *replies):
        """Answer `path` (with any query, unless it has one) in turn, repeating the last reply."""
        self._scripts[path] = [Reply(one) if isinstance(one, bytes) else one for one in replies]
        return self.url + path

    def _answer(self, handler):
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        self.requests.append(Request(handler.command, handler.path, body))
        script = self._scripts.get(handler.path) or self._scripts.get(handler.path.split("?")[0])
        script = script or [Reply(status=404)]
        reply = script.pop(0) if len(script) > 1 else script[0]
        if self._closing.wait(reply.delay) or reply is HANG_UP:
            return
        pieces = [bytes([byte]) for byte in reply.body] if reply.drip else [reply.body]
        try:
            handler.send_response(reply.status)
            for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
                if value is not None:
                    handler.send_header(name, str(value))
            handler.end_headers()
            for piece in pieces:
                handler.wfile.write(piece)
                if self._closing.wait(reply.drip):
                    return
        except OSError:
            pass  # the client gave up, which is what some tests are about


@contextmanager
def standing_in(cache_folder):
    """A server that every service's address points at, with an empty cache and quick retries."""
    with Loopback() as server, pytest.MonkeyPatch.context() as patch:
        for service in ("UNIPROT", "ALPHAFOLD", "RCSB", "ESMFOLD"):
            patch.setenv(f"LIVEPAPERS_{service}_URL", server.url)
        patch.setenv("LIVEPAPERS_CACHE", str(cache_folder))
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setattr(web, "FIRST_RETRY_SECONDS", 0.001)
        yield server
