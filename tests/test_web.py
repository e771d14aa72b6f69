import email.utils
import gzip
import hashlib
import json
import os
import time

import pytest

from livepapers import InputError, web
from livepapers.progress import Cancelled
from tests.loopback import HANG_UP, Loopback, Reply, Request, json_reply, standing_in


@pytest.fixture
def remote(tmp_path):
    with standing_in(tmp_path) as server:
        yield server


def fetch(url, **options):
    return web.fetch(url, service="Archive", **options)


def saved(folder):
    return sorted((folder / "web").glob("*"))


def test_a_reply_is_fetched_once_and_then_read_from_disk(remote):
    url = remote.on("/a", b"first", b"second")
    assert [fetch(url), fetch(url)] == [b"first", b"first"]
    assert len(remote.requests) == 1


def test_without_the_cache_nothing_is_read_or_written(remote, tmp_path):
    url = remote.on("/a", b"first", b"second")
    assert [fetch(url, cache=False), fetch(url, cache=False)] == [b"first", b"second"]
    assert not saved(tmp_path)


def test_posts_are_cached_by_their_body(remote):
    url = remote.on("/a", b"one", b"two")
    assert [fetch(url, data=body) for body in (b"x", b"y", b"x")] == [b"one", b"two", b"one"]
    assert remote.requests == [Request("POST", "/a", b"x"), Request("POST", "/a", b"y")]


def test_a_version_1_cache_entry_still_opens(remote, tmp_path):
    url = remote.on("/a", b"fresh")
    fetch(url)
    checksum = hashlib.sha256(b"None" + b"kept").hexdigest()
    entry = f'{{"format": 1, "sha256": "{checksum}", "next": null}}\nkept'
    saved(tmp_path)[0].write_text(entry, newline="")
    assert fetch(url) == b"kept"


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: b"",
        lambda entry: entry[:-1],
        lambda entry: entry[:20],
        lambda entry: b"[]\nfirst",
        lambda entry: entry.replace(b'"format": 1', b'"format": 2'),
    ],
)
def test_a_damaged_cache_entry_is_fetched_again(remote, tmp_path, damage):
    url = remote.on("/a", b"first", b"second")
    fetch(url)
    (path,) = saved(tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    assert [fetch(url), fetch(url)] == [b"second", b"second"]
    assert len(remote.requests) == 2


def test_a_cached_entry_that_fails_validation_is_fetched_again(remote):
    url = remote.on("/a", b"<html>", b"[1]")
    fetch(url)
    assert fetch(url, validate=json.loads) == b"[1]"


@pytest.mark.parametrize("validate", [json.loads, lambda content: content == b"[1]"])
def test_a_garbled_reply_is_refused_and_never_cached(remote, tmp_path, validate):
    url = remote.on("/a", b"<html>", b"[1]")
    with pytest.raises(InputError, match="Archive sent a reply that cannot be read"):
        fetch(url, validate=validate)
    assert not saved(tmp_path)
    assert fetch(url, validate=validate) == b"[1]"


def test_an_old_entry_is_renewed_but_serves_while_the_service_is_down(remote, tmp_path):
    url = remote.on("/a", b"first")
    fetch(url)
    os.utime(saved(tmp_path)[0], (0, 0))
    remote.on("/a", Reply(status=503))
    assert fetch(url) == b"first"
    remote.on("/a", b"second")
    assert fetch(url) == b"second"


def test_the_cache_drops_its_oldest_entries_at_its_size_limit(remote, tmp_path, monkeypatch):
    monkeypatch.setattr(web, "CACHE_BYTES", 1500)
    fetch(remote.on("/a", b"a" * 1000))
    os.utime(saved(tmp_path)[0], (0, 0))
    fetch(remote.on("/b", b"b" * 1000))
    assert [path.read_bytes()[-1:] for path in saved(tmp_path)] == [b"b"]


def test_a_cache_that_cannot_be_written_costs_nothing_else(remote, tmp_path):
    (tmp_path / "web").write_text("a file is in the way")
    assert fetch(remote.on("/a", b"fine")) == b"fine"


def test_a_404_is_not_found_and_is_not_retried(remote):
    with pytest.raises(web.NotFound, match="Archive"):
        fetch(f"{remote.url}/missing")
    assert len(remote.requests) == 1


def test_a_refusal_passes_on_the_reason_and_is_not_retried(remote):
    url = remote.on("/a", json_reply({"messages": ["no such field"]}, status=400))
    with pytest.raises(InputError, match=r"Archive refused .*400.*no such field") as caught:
        fetch(url)
    assert not isinstance(caught.value, web.NotFound)
    assert len(remote.requests) == 1


FAILURES = [
    (Reply(status=429), "is busy"),
    (Reply(status=503, headers={"Retry-After": "soon"}), "is not working"),
    (HANG_UP, "cannot be reached"),
    (Reply(b"half", headers={"Content-Length": 8}), "sent an incomplete reply"),
    (Reply(b"not gzip", headers={"Content-Encoding": "gzip"}), "sent an incomplete reply"),
]


@pytest.mark.parametrize(("failure", "message"), FAILURES)
def test_passing_failures_are_retried_a_bounded_number_of_times(remote, failure, message):
    with pytest.raises(InputError, match=f"Archive {message}"):
        fetch(remote.on("/a", failure))
    assert len(remote.requests) == web.ATTEMPTS
    assert fetch(remote.on("/a", failure, failure, b"at last")) == b"at last"


def test_retry_after_is_waited_for(remote):
    url = remote.on("/a", Reply(status=429, headers={"Retry-After": "0.3"}), b"now")
    start = time.monotonic()
    assert fetch(url) == b"now"
    assert time.monotonic() - start >= 0.3


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_is_reported_instead(remote, as_date):
    after = email.utils.formatdate(time.time() + 650, usegmt=True) if as_date else "650"
    with pytest.raises(InputError, match=r"Try again in 6\d\d seconds"):
        fetch(remote.on("/a", Reply(status=429, headers={"Retry-After": after})))
    assert len(remote.requests) == 1


@pytest.mark.parametrize("slow", [Reply(b"late", delay=60), Reply(b"late", drip=60)])
def test_a_silent_service_times_out(remote, monkeypatch, slow):
    monkeypatch.setattr(web, "READ_SECONDS", 0.05)
    with pytest.raises(InputError, match="Archive took too long"):
        fetch(remote.on("/a", slow))


def test_a_trickle_ends_at_the_deadline(remote, monkeypatch):
    monkeypatch.setattr(web, "DEADLINE_SECONDS", 0.2)
    with pytest.raises(InputError, match="Archive took too long"):
        fetch(remote.on("/a", Reply(b"x" * 5000, drip=0.01)))


@pytest.mark.parametrize(
    "slow", [Reply(b"late", delay=60), Reply(status=429, headers={"Retry-After": "20"})]
)
def test_progress_can_cancel_a_wait(remote, tmp_path, slow):
    def cancel_once_asked(share, stage):
        if remote.requests:
            raise Cancelled

    with pytest.raises(Cancelled):
        fetch(remote.on("/a", slow), progress=cancel_once_asked)
    assert len(remote.requests) == 1
    assert not saved(tmp_path)


def test_progress_follows_a_download(remote):
    shares = []
    fetch(remote.on("/a", Reply(b"x" * 50, drip=0.01)), progress=lambda s, _: shares.append(s))
    assert shares == sorted(shares)
    assert 0 < shares[-1] <= 1


@pytest.mark.parametrize(
    "large",
    [
        Reply(b"x" * 1001),
        Reply(b"x" * 1001, headers={"Content-Length": None}),
        Reply(gzip.compress(b"x" * 100_000), headers={"Content-Encoding": "gzip"}),
    ],
)
def test_the_size_limit_holds_however_the_reply_is_sent(remote, large):
    with pytest.raises(InputError, match=r"Archive sent more than 0\.001 MB"):
        fetch(remote.on("/a", large), max_bytes=1000)
    assert len(fetch(remote.on("/a", b"x" * 1000), max_bytes=1000)) == 1000


def test_a_compressed_reply_is_unpacked(remote):
    content = os.urandom(100_000).hex().encode()
    packed = Reply(gzip.compress(content), headers={"Content-Encoding": "gzip"})
    assert fetch(remote.on("/a", packed)) == content


def test_redirects_are_followed_on_the_same_host_but_not_for_ever(remote):
    remote.on("/new", b"moved")
    assert fetch(remote.on("/old", Reply(status=303, headers={"Location": "/new"}))) == b"moved"
    with pytest.raises(InputError, match="in a circle"):
        fetch(remote.on("/loop", Reply(status=302, headers={"Location": "/loop"})))


@pytest.mark.parametrize("header", ["Location", "Link"])
def test_a_reply_cannot_send_the_client_to_another_server(remote, header):
    with Loopback() as other:
        away = other.on("/b", b"elsewhere")
        redirect = Reply(status=307, headers={"Location": away})
        paged = Reply(headers={"Link": f'<{away}>; rel="next"'})
        with pytest.raises(InputError, match="Archive pointed to another host"):
            fetch(remote.on("/a", redirect if header == "Location" else paged), data=b"private")
        assert not other.requests


@pytest.mark.parametrize(
    "link",
    [
        "http://a.example/x",
        "https://a.example:8443/x",
        "//b.example/x",
        "https://a.example@b.example/x",
        "https://b.example\\@a.example/x",
        "https://[broken/x",
        "file:///x",
    ],
)
def test_same_host_means_the_same_scheme_name_and_port(link):
    assert web.same_host_url("https://a.example/p/q", "r", "Archive") == "https://a.example/p/r"
    with pytest.raises(InputError, match="another host"):
        web.same_host_url("https://a.example/p/q", link, "Archive")


def test_the_next_page_is_remembered_with_a_cached_reply(remote):
    url = remote.on("/a", Reply(b"one", headers={"Link": '</a?fields=x,y&page=2>; rel="next"'}))
    pages = [web.fetch_page(url, service="Archive") for _ in range(2)]
    assert pages == [web.Reply(b"one", f"{url}?fields=x,y&page=2")] * 2
    assert len(remote.requests) == 1


def test_a_service_address_is_a_setting(monkeypatch):
    assert web.service_url("Archive", "https://a.example/") == "https://a.example"
    monkeypatch.setenv("LIVEPAPERS_ARCHIVE_URL", "https://mirror.example/api/")
    assert web.service_url("Archive", "https://a.example") == "https://mirror.example/api"
    monkeypatch.setenv("LIVEPAPERS_ARCHIVE_URL", "mirror.example")
    with pytest.raises(InputError, match="LIVEPAPERS_ARCHIVE_URL"):
        web.service_url("Archive", "https://a.example")
