"""Reading users' bytes and text within limits, and writing files atomically."""

import codecs
import gzip
import io
import os
import pickle
import tokenize
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from livepapers.errors import InputError

MAX_UNPACKED_BYTES = 1_000_000_000
Source = str | os.PathLike[str] | bytes
"""A path, or the content of an upload. Pages pass bytes, never a path that a visitor typed."""

# What json, zipfile, NumPy and torch raise on a file that is cut short or of the wrong shape.
_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    SyntaxError,
    RuntimeError,
    EOFError,
    OSError,
    pickle.UnpicklingError,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
)

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def source_name(source: Source, name: str | None = None) -> str:
    """What messages call a file."""
    return name or ("The file" if isinstance(source, bytes) else Path(source).name)


@contextmanager
def refusing_damage(message: str, *also: type[Exception]) -> Iterator[None]:
    """Turn a parser's failure in this block into `InputError(message)`. `also` adds error types."""
    damage: tuple[type[Exception], ...] = (*_DAMAGE, *also)
    try:
        yield
    except InputError:
        raise
    except damage as error:
        raise InputError(message) from error


def read_bytes(source: Source, name: str | None = None) -> bytes:
    """The content of a file or upload, unpacked if it is gzipped."""
    name = source_name(source, name)
    try:
        content = source if isinstance(source, bytes) else Path(source).read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}.") from error
    return _gunzip(content, name) if content[:2] == b"\x1f\x8b" else content


def _gunzip(content: bytes, name: str) -> bytes:
    # The trailer declares the size, but can lie, so the bytes are counted before any are kept.
    size = int.from_bytes(content[-4:], "little")
    try:
        with gzip.open(io.BytesIO(content)) as stream:
            counted = 0
            while counted <= MAX_UNPACKED_BYTES and (chunk := stream.read(1 << 24)):
                counted += len(chunk)
                if size > MAX_UNPACKED_BYTES and counted > 100 * len(content):
                    counted = size
        check_unpacked(counted, name)
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged or incomplete gzip file.") from error


def open_zip(content: bytes, name: str) -> zipfile.ZipFile:
    """Open a zip (or xlsx, or npz) once its unpacked size is known to be within the limit."""
    with refusing_damage(f"{name} is not a zip file, or is incomplete."):
        archive = zipfile.ZipFile(io.BytesIO(content))
    check_unpacked(sum(member.file_size for member in archive.infolist()), name)
    return archive


def check_unpacked(size: int, name: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than 1 GB, the limit. Split it into parts.")


def decode_text(content: bytes, name: str) -> str:
    """Text with `\\n` line endings, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    marked = (encoding for mark, encoding in _BYTE_ORDER_MARKS if content.startswith(mark))
    head = content[:400]
    if encoding := next(marked, None):
        candidates = [encoding]
    elif head.count(0) > len(head) / 4:
        candidates = ["utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"]
    else:
        candidates = ["utf-8", "cp1252"]
    for encoding in candidates:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            text = text.replace("\ufeff", "").rstrip("\x1a")
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{name} is not a text file that can be read. Save it as UTF-8 text.")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def cache_folder(name: str) -> Path:
    """A folder for what can be fetched or computed again. `LIVEPAPERS_CACHE` moves it."""
    root = os.environ.get("LIVEPAPERS_CACHE") or platformdirs.user_cache_path("livepapers")
    folder = Path(root, name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def check_format(name: str, found: object, supported: int) -> None:
    """Refuse a stored file whose format version this release does not know."""
    if str(found) not in {str(version) for version in range(1, supported + 1)}:
        raise InputError(
            f"{name} has format version {found}; this release reads up to version {supported}. "
            "If a newer Live Papers wrote it, upgrade to open it."
        )
