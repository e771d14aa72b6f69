"""Send a short run's messages to the browser together.

Streamlit sends each element as the script makes it, and the browser renders the whole page again
for every batch that reaches it: about four times a slider move. Held until the run ends, they are
rendered once or twice. A longer run streams as usual, so progress bars are not held up.
"""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

HOLD_SECONDS = 0.15  # longer than a slider's run, and too short to feel like a stall


class Bursts:
    """ASGI middleware for the app's WebSocket."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            await self.app(scope, receive, send)
            return
        outbox = _Outbox(send)
        try:
            await self.app(scope, receive, outbox.send)
        finally:
            outbox.stop_timer()


class _Outbox:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._held: list[Message] = []
        self._timer: asyncio.Task[None] | None = None
        self._sending = asyncio.Lock()

    async def send(self, message: Message) -> None:
        self._held.append(message)
        frame = ForwardMsg.FromString(message.get("bytes") or b"")
        status = frame.HasField("session_status_changed") and frame.session_status_changed
        if frame.HasField("new_session") and not self._timer:  # a run begins
            self._timer = asyncio.create_task(self._release_later())
        elif message["type"] == "websocket.close" or (status and not status.script_is_running):
            self.stop_timer()
        if not self._timer:
            await self._release()

    def stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    async def _release_later(self) -> None:
        await asyncio.sleep(HOLD_SECONDS)
        self._timer = None
        with suppress(OSError, RuntimeError):  # the visitor has gone, which Streamlit sees too
            await self._release()

    async def _release(self) -> None:
        async with self._sending:
            while self._held:
                await self._send(self._held.pop(0))
