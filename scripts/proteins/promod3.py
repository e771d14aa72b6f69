"""Reader for ProMod3's `structure_db.dat`: PDB chains with backbones and DSSP letters."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CHAIN_COUNT_OFFSET = 77
# Bytes a residue in the arrays after the chain table: letter, backbone, three unused, DSSP.
ARRAY_WIDTHS = (1, 24, 4, 2, 2, 1)
THREE_STATES = bytes.maketrans(b"HGIEBTS -", b"HHHEECCCC")


@dataclass(frozen=True)
class DatabaseChain:
    id: str
    sequence: str
    secondary: str
    backbone: NDArray[np.float32]  # residues x (N, CA, C, O) x 3, in angstroms


def read_chains(path: Path) -> Iterator[DatabaseChain]:
    """Yield every gap-free stretch. Later stretches of one chain get a numeric suffix."""
    data = np.memmap(path, np.uint8, "r")
    cursor = CHAIN_COUNT_OFFSET

    def take(size: int) -> bytes:
        nonlocal cursor
        cursor += size
        return data[cursor - size : cursor].tobytes()

    def number(layout: str) -> int:
        return int(struct.unpack(layout, take(struct.calcsize(layout)))[0])

    table = []
    for _ in range(number("<Q")):
        pdb_id, chain = (take(number("<I")).decode() for _ in range(2))
        offset, length, _, *shift = struct.unpack("<IHH3f", take(20))
        table.append((f"{pdb_id}_{chain}", slice(offset, offset + length), shift))
    letters, packed, *_, dssp = (take(number("<Q") * width) for width in ARRAY_WIDTHS)
    backbones = np.frombuffer(packed, "<u2").reshape(-1, 4, 3)

    seen: dict[str, int] = {}
    for name, rows, shift in table:
        seen[name] = seen.get(name, 0) + 1
        yield DatabaseChain(
            id=name if seen[name] == 1 else f"{name}.{seen[name]}",
            sequence=letters[rows].decode(),
            secondary=dssp[rows].translate(THREE_STATES).decode(),
            backbone=(backbones[rows] * 0.01 - np.array(shift)).astype(np.float32),
        )
