"""The official O*NET release: downloaded on request, and kept across restarts."""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from livepapers import files
from livepapers.errors import InputError
from livepapers.jobfit.occupations import Release
from livepapers.jobfit.onet import read_release
from livepapers.progress import Progress, portion, silent

VERSION = "30.1"
_SERVICE = "The O*NET Resource Center"
_FOLDER_URL = "https://www.onetcenter.org/dl_files/database"  # LIVEPAPERS_ONET_URL overrides it
_FILE = f"db_{VERSION.replace('.', '_')}_text.zip"
_reading = threading.Lock()  # visitors who arrive together share one read


def prefetch(progress: Progress) -> None:
    download_release(progress=progress)


def download_release(*, progress: Progress = silent) -> Release:
    """The official release, about 13 MB, from the cache or else from the O*NET Resource Center."""
    from livepapers import web  # requests is slow to import, and few visits need it

    if release := downloaded_release():
        return release
    try:
        url = f"{web.service_url('onet', _FOLDER_URL)}/{_FILE}"
        content = web.fetch(url, service=_SERVICE, cache=False, progress=portion(progress, 0, 0.7))
        release = read_release(content, "The download", progress=portion(progress, 0.7, 1))
    except InputError as error:
        raise InputError(
            f"{error} Nothing was saved. You can get the zip from onetcenter.org/database.html "
            "and upload it on the Occupations tab instead."
        ) from error
    try:
        files.write_atomically(_path(), content)
    except OSError as error:
        raise InputError(
            f"The download could not be saved: {error.strerror}. Upload the zip instead."
        ) from error
    return downloaded_release() or release


def downloaded_release() -> Release | None:
    """The release that an earlier download left. A damaged one counts as absent."""
    with suppress(OSError), _reading:
        status = _path().stat()
        return _read(_path(), status.st_mtime_ns, status.st_size)
    return None


def _path() -> Path:
    return files.cache_folder("onet") / _FILE


@lru_cache(maxsize=1)
def _read(path: Path, modified: int, size: int) -> Release | None:
    with suppress(InputError):
        return read_release(path)
    return None
