"""The atlas file, a zip of Parquet tables, and reading it. Nothing here needs a model."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from livepapers.errors import InputError, check_range, quote
from livepapers.files import (
    MAX_UNPACKED_BYTES,
    Source,
    atomic_path,
    check_format,
    open_zip,
    read_bytes,
    refusing_damage,
    source_name,
)
from livepapers.proteins import shipped
from livepapers.proteins.structures import Chain, chain_from_backbone

FORMAT = 1
MATCH, PARTIAL, UNEXPLAINED = "match", "partial", "unexplained"
SPECIFIC_F1 = 0.7  # the paper's bar for a family-specific latent
STEPS_AN_ANGSTROM = 10
_ABOUT = {"sae", "model", "layer", "proteins", "residues", "concepts"}
_COLUMNS = {
    "latents": "label kind grade f1 threshold maximum frequency protein_share pattern histogram "
    "amino_acids nearest cosines x y",
    "evidence": "latent kind concept grade f1 precision recall threshold base_rate proteins",
    "examples": "latent protein peak track",
    "proteins": "id name sequence families backbone",
}


@dataclass(frozen=True, eq=False)
class Example:
    """A protein on which a latent fires. `track` and `peak` are shares of the latent's maximum."""

    id: str
    sequence: str
    families: str
    has_structure: bool
    peak: float
    track: NDArray[np.float32]


class Atlas:
    """`latents` has a row a latent, `proteins` a row a stored protein. Both are read-only."""

    def __init__(self, about: dict[str, Any], tables: Mapping[str, pa.Table]) -> None:
        self.about = about
        self.latents: pd.DataFrame = tables["latents"].to_pandas().rename_axis("latent")
        self.proteins: pd.DataFrame = (
            tables["proteins"].drop_columns("backbone").to_pandas().set_index("id")
        )
        self._backbones = tables["proteins"]["backbone"]
        self.proteins["has_structure"] = [len(packed) > 0 for packed in self._backbones.to_pylist()]
        self._evidence: pd.DataFrame = tables["evidence"].to_pandas()
        self._examples = tables["examples"]
        self._example_latents = self._examples["latent"].to_numpy()

    def evidence(self, latent: int) -> pd.DataFrame:
        """The latent's best concept of each kind, with held-out scores."""
        self._check(latent)
        return self._evidence[self._evidence["latent"] == latent].drop(columns="latent")

    def examples(self, latent: int) -> list[Example]:
        """Proteins from every activation band, strongest first."""
        self._check(latent)
        start, end = np.searchsorted(self._example_latents, [latent, latent + 1])
        rows = self._examples.slice(start, end - start).to_pylist()
        proteins = self.proteins.iloc[[row["protein"] for row in rows]].itertuples()
        return [
            Example(
                p.Index,
                p.sequence,
                p.families,
                p.has_structure,
                row["peak"],
                (np.frombuffer(row["track"], np.uint8) / 255).astype(np.float32),
            )
            for row, p in zip(rows, proteins, strict=True)
        ]

    def sequence(self, protein: str) -> str:
        if protein not in self.proteins.index:
            example = f", such as {quote(self.proteins.index[0])}" if len(self.proteins) else ""
            raise InputError(
                f"The atlas has no protein {quote(protein)}. Give one of its ids{example}."
            )
        return str(self.proteins.at[protein, "sequence"])

    def chain(self, protein: str) -> Chain | None:
        """The protein's backbone, if the atlas has it."""
        sequence = self.sequence(protein)
        packed = self._backbones[self.proteins.index.get_loc(protein)].as_py()
        return chain_from_backbone(protein, sequence, _unpack_backbone(packed)) if packed else None

    def search(self, query: str = "") -> pd.DataFrame:
        """Latents by number, or whose label, pattern or best family holds each word; best first."""
        query = query.strip().lstrip("#")
        if query.isdecimal() and len(query) < 10:
            return self.latents[self.latents.index == int(query)]
        families = self._evidence[
            (self._evidence["kind"] == "family") & (self._evidence["f1"] > 0.3)
        ]
        family = families.set_index("latent")["concept"].reindex(self.latents.index, fill_value="")
        text = (
            self.latents["label"]
            + " "
            + self.latents["kind"]
            + " "
            + self.latents["pattern"]
            + " "
            + family
        )
        found = pd.Series(True, self.latents.index)
        for word in query.split()[:20]:
            found &= text.str.contains(word, case=False, regex=False)
        return self.latents[found].sort_values("f1", ascending=False, kind="stable")

    def table(self) -> pd.DataFrame:
        """The latent table, for export."""
        columns = [
            "label",
            "kind",
            "grade",
            "f1",
            "threshold",
            "pattern",
            "maximum",
            "frequency",
            "protein_share",
        ]
        nearest = self.latents["nearest"].map(lambda latents: " ".join(map(str, latents)))
        return (
            self.latents[columns]
            .assign(nearest=nearest)
            .rename(columns={"f1": "held_out_f1"})
            .reset_index()
        )

    def _check(self, latent: int) -> None:
        check_range("The latent", latent, 0, len(self.latents) - 1, whole=True)


def load_atlas(path: Source | None = None, name: str | None = None) -> Atlas:
    """The shipped atlas, or one written by `build_atlas`."""
    path = shipped.ATLAS if path is None else path
    name = source_name(path, name)
    archive = open_zip(read_bytes(path, name), name)
    damaged = f"{name} is damaged, or is not an atlas made by `livepapers proteins atlas`."
    with refusing_damage(damaged, pa.ArrowException):
        about = json.loads(archive.read("atlas.json"))
        check_format(name, about["format"], FORMAT)
        if not about.keys() >= _ABOUT:
            raise InputError(damaged)
        files = {
            key: pq.ParquetFile(pa.BufferReader(archive.read(f"{key}.parquet"))) for key in _COLUMNS
        }
        groups = [f.metadata.row_group(n) for f in files.values() for n in range(f.num_row_groups)]
        if sum(group.total_byte_size for group in groups) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than 1 GB, the limit.")
        return Atlas(about, {key: files[key].read().select(_COLUMNS[key].split()) for key in files})


def write_atlas(
    path: Path, about: Mapping[str, object], tables: Mapping[str, pd.DataFrame]
) -> None:
    """The same content gives the same bytes: members carry no date."""
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(
            zipfile.ZipInfo("atlas.json"), json.dumps({"format": FORMAT, **about}, indent=1)
        )
        for key, columns in _COLUMNS.items():
            buffer = io.BytesIO()
            table = tables[key][columns.split()]
            table.to_parquet(
                buffer, index=False, compression="zstd", compression_level=12, use_dictionary=False
            )
            archive.writestr(zipfile.ZipInfo(f"{key}.parquet"), buffer.getvalue())


def pack_backbone(backbone: NDArray[np.floating]) -> bytes:
    """Steps from atom to atom, a signed byte an axis. The chain must have no gaps."""
    points = np.round(backbone.reshape(-1, 3) * STEPS_AN_ANGSTROM).astype(int)
    steps = np.diff(points, axis=0, prepend=points[:1])
    if np.abs(steps).max() > 127:
        raise InputError("A backbone with a gap of over 12.7 angstroms cannot be stored.")
    return steps.astype(np.int8).tobytes()


def _unpack_backbone(packed: bytes) -> NDArray[np.float64]:
    steps = np.frombuffer(packed, np.int8).reshape(-1, 3)
    return np.reshape(np.cumsum(steps, 0, np.float64) / STEPS_AN_ANGSTROM, (-1, 4, 3))
