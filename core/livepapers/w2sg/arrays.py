"""Arrays in .npy, .npz and .safetensors files. Nothing is unpickled; a path is memory-mapped."""

import io
import json
import math
import struct
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livepapers import files
from livepapers.errors import InputError, quote

Array = NDArray[Any]
Bytes = NDArray[np.uint8]
_TENSOR_TYPES = {
    **{f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IU" for size in (1, 2, 4, 8)},
    **{"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "BOOL": "?"},
}
_PICKLED = (
    "holds pickled Python objects, which are never loaded because they can run code. Save a plain "
    "array instead: np.save(file, np.stack(rows).astype('float32'))."
)


def read_arrays(source: files.Source, name: str) -> dict[str, Array] | None:
    """The arrays by key ("" for a .npy), or None if the file is of some other kind."""
    content = _open(source, name)
    head = content[:16].tobytes()
    with files.refusing_damage(f"{name} is damaged or incomplete."):
        if head.startswith(b"\x93NUMPY"):
            return {"": _npy(content, name)}
        if head.startswith(b"PK\x03\x04"):
            return _npz(source, content, name)
        if head[4:9] == b"\0\0\0\0{":
            return _safetensors(content, name)
    if head[:2] in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"):
        raise InputError(f"{name} {_PICKLED}")
    return None


def _open(source: files.Source, name: str) -> Bytes:
    if not isinstance(source, bytes) and Path(source).is_file() and Path(source).stat().st_size:
        mapped = np.memmap(source, np.uint8, "r")
        if mapped[:2].tobytes() != b"\x1f\x8b":
            return mapped
    return np.frombuffer(files.read_bytes(source, name), np.uint8)


def _view(data: Bytes, dtype: np.dtype[Any], shape: Sequence[int], fortran: bool = False) -> Array:
    """Allocates nothing, so a header that lies about the shape only fails to reshape."""
    if min(shape, default=0) < 0:
        raise ValueError("a negative size")
    values = data[: math.prod(shape) * dtype.itemsize].view(dtype)
    return values.reshape(shape, order="F" if fortran else "C")


def _npy(content: Bytes, name: str) -> Array:
    stream, layout = io.BytesIO(content[: 1 << 16].tobytes()), np.lib.format
    first_version = layout.read_magic(stream) == (1, 0)
    read_header = layout.read_array_header_1_0 if first_version else layout.read_array_header_2_0
    shape, fortran, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError(f"{name} {_PICKLED}")
    return _view(content[stream.tell() :], dtype, shape, fortran)


def _npz(source: files.Source, content: Bytes, name: str) -> dict[str, Array] | None:
    mapped = isinstance(content, np.memmap) and not isinstance(source, bytes)
    with (
        zipfile.ZipFile(str(source)) if mapped else files.open_zip(bytes(content), name) as archive
    ):
        if any(member.endswith(".pkl") for member in archive.namelist()):  # from torch.save
            raise InputError(f"{name} {_PICKLED}")
        if {"indices.npy", "indptr.npy"} <= set(archive.namelist()):
            raise InputError(f"{name} is a SciPy sparse matrix. Save matrix.toarray() instead.")
        arrays = {}
        for member in archive.infolist():
            if not member.filename.endswith(".npy") or member.filename.startswith("__MACOSX/"):
                continue
            if mapped and member.compress_type == zipfile.ZIP_STORED:
                # The data follows a 30-byte header that ends with the lengths of two more fields.
                start = member.header_offset + 30
                start += sum(struct.unpack("<HH", content[start - 4 : start].tobytes()))
                data = content[start : start + member.file_size]
            elif member.file_size > files.MAX_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to more than 1 GB. Save it without compression.")
            else:
                data = np.frombuffer(archive.read(member), np.uint8)
            key = member.filename.removesuffix(".npy")
            arrays[key] = _npy(data, f"{name} (array {quote(key)})")
    return arrays or None  # a zip without arrays may be a workbook


def _safetensors(content: Bytes, name: str) -> dict[str, Array]:
    # The library's NumPy loader copies whole tensors and refuses bfloat16.
    start = 8 + int(content[:8].view("<u8")[0])
    header = json.loads(content[8:start].tobytes())
    header.pop("__metadata__", None)
    arrays = {}
    for key, tensor in header.items():
        if tensor["dtype"] not in _TENSOR_TYPES:
            kind = quote(tensor["dtype"])
            raise InputError(f"{name} holds {kind} values; save them as float16 or float32.")
        first, last = tensor["data_offsets"]
        dtype = np.dtype(_TENSOR_TYPES[tensor["dtype"]])
        values = _view(content[start:][first:last], dtype, tensor["shape"])
        if tensor["dtype"] == "BF16":  # the upper half of a float32
            values = (np.asarray(values).astype(np.uint32) << 16).view(np.float32)
        arrays[key] = values
    return arrays
