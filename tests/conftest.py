import os
from pathlib import Path

# Tests run two at a time beside a server and a browser, so maths libraries get one thread each.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest

from scripts import chromium


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or writes the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIVEPAPERS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def two_cores():
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def outside_data():
    folder = Path(os.environ.get("LIVEPAPERS_TEST_DATA", chromium.ROOT.parent / "shared/data"))
    if not folder.is_dir():
        pytest.skip("the outside data is missing: set LIVEPAPERS_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def browser():
    if chromium.find_chromium() is None:
        if os.environ.get("LIVEPAPERS_REQUIRE_BROWSER"):
            pytest.fail("Chromium is required but not on PATH")
        pytest.skip("Chromium is not on PATH: install it or set LIVEPAPERS_CHROMIUM")
    with chromium.launch() as running:
        yield running


@pytest.fixture(scope="session")
def server(browser, private_cache):
    with chromium.serve() as running:
        yield running


@pytest.fixture
def new_visitor(browser, server):
    """Makes visitors, and fails the test if any met a script error or left the app."""
    visitors = []

    def make(url=None, **options):
        visitors.append(chromium.Visitor(browser, url or server.url, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.context.close()
    assert not [item for one in visitors for item in one.script_errors + one.outside_requests]


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no CUDA device")
