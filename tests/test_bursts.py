"""The middleware that sends a short run's messages together."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from pages import _bursts


def frame(**fields):
    return {"type": "websocket.send", "bytes": ForwardMsg(**fields).SerializeToString()}


ACCEPT, CLOSE = {"type": "websocket.accept"}, {"type": "websocket.close"}
BEGIN = [frame(new_session={}), frame(session_status_changed={"script_is_running": True})]
ELEMENT = frame(delta={"new_element": {"markdown": {"body": "text"}}})
END = frame(session_status_changed={"script_is_running": False})
PAUSE = object()


def delivered_after_each(steps):
    """How many messages have reached the browser after each step. They must arrive in order."""
    received, counts = [], []

    async def browser(message):
        await asyncio.sleep(0)
        received.append(message)

    async def app(scope, receive, send):
        for step in steps:
            await (asyncio.sleep(2 * _bursts.HOLD_SECONDS) if step is PAUSE else send(step))
            counts.append(len(received))

    with ThreadPoolExecutor() as pool:  # Playwright may own this thread's event loop
        pool.submit(asyncio.run, _bursts.Bursts(app)({"type": "websocket"}, None, browser)).result()
    assert received == [step for step in steps if step is not PAUSE]
    return counts


@pytest.mark.parametrize("last", [END, CLOSE])
def test_a_short_run_arrives_all_at_once(last):
    assert delivered_after_each([ACCEPT, *BEGIN, ELEMENT, last]) == [1, 1, 1, 1, 5]


def test_a_long_run_streams_and_the_next_is_held_again():
    steps = [*BEGIN, ELEMENT, PAUSE, ELEMENT, END, *BEGIN, END]
    assert delivered_after_each(steps) == [0, 0, 0, 3, 4, 5, 5, 5, 8]
