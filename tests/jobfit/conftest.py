import pytest

from tests.jobfit import releases


@pytest.fixture
def onet_server(monkeypatch, tmp_path):
    """The download's address points at loopback, and its cache at an empty folder."""
    with releases.serving() as server:
        monkeypatch.setenv("LIVEPAPERS_ONET_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("LIVEPAPERS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr("livepapers.web.FIRST_RETRY_SECONDS", 0.001)
        yield server
