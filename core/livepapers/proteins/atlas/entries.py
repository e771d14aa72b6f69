"""The proteins that an atlas is built from, and what is known about them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError, quote
from livepapers.files import Source
from livepapers.progress import Progress
from livepapers.proteins.alignment import group_similar
from livepapers.proteins.sequences import Record
from livepapers.tables import read_table

FAMILY, FEATURE, STRUCTURE = "family", "feature", "secondary structure"
AMINO_ACID, POSITION = "amino acid", "position"
SECONDARY_NAMES = {"H": "Helix", "E": "Strand", "C": "Coil"}


class Span(NamedTuple):
    concept: str
    start: int  # zero-based
    end: int  # exclusive


@dataclass(frozen=True, eq=False)
class Entry:
    """`spans` has a key for each kind of annotation that was looked for, even if none was found."""

    id: str
    sequence: str
    half: int  # 0 chooses labels, 1 scores them; relatives share a half
    spans: dict[str, list[Span]]
    name: str = ""
    backbone: NDArray[np.float32] | None = None
    listed: bool = True  # False: used as evidence, but never stored or shown


def secondary_spans(letters: str) -> list[Span]:
    return [Span(SECONDARY_NAMES[run[1]], *run.span()) for run in re.finditer(r"(.)\1*", letters)]


def prepare_entries(
    records: Sequence[Record], annotations: Source | None, progress: Progress
) -> list[Entry]:
    """Entries for a user's proteins, with similar sequences kept in one half."""
    known = _read_annotations(annotations, records) if annotations is not None else {}
    groups = group_similar([record.sequence for record in records], progress)
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    halves = np.random.default_rng(0).permutation(len(sizes))[group_of] % 2
    return [
        Entry(
            record.id,
            record.sequence,
            int(half),
            {kind: spans.get(record.id, []) for kind, spans in known.items()},
            record.description,
        )
        for record, half in zip(records, halves, strict=True)
    ]


def _read_annotations(
    source: Source, records: Sequence[Record]
) -> dict[str, dict[str, list[Span]]]:
    """Rows of id, concept, start, end. A row without positions names a family of the protein."""
    table = read_table(source, max_rows=None)
    id_column = table.column("id", "protein", "protein id", "accession", "entry")
    concept_column = table.column("concept", "feature", "family", "annotation")
    concepts = table.text(concept_column)
    start_column = table.find("start", "from", "begin", "start position", "start pos", "position")
    end_column = table.find("end", "to", "stop", "end position", "end pos")
    unused = set(table.columns) - {id_column, concept_column, start_column, end_column}
    for column in sorted(unused) if None in (start_column, end_column) else ():
        # Positions under an unknown name would turn every feature into a family.
        if any(cell.removesuffix(".0").isdecimal() for cell in table.text(column)):
            raise InputError(
                f"{table.name}: the column {quote(column)} holds numbers. If they are positions, "
                "name it start or end; if not, remove it."
            )
    starts, ends = (
        table.numbers(column, blank_ok=True) if column else np.full(len(table), np.nan)
        for column in (start_column, end_column)
    )
    # `sp|P69905|HBA_HUMAN` also answers to its accession.
    by_id = {r.id.split("|")[1]: r for r in records if "|" in r.id} | {r.id: r for r in records}
    known: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    rows = zip(table.text(id_column), concepts, starts, ends, strict=True)
    for row, (name, concept, start, end) in enumerate(rows):
        if name not in by_id:
            raise InputError(
                f"{table.place(row, id_column)}: {quote(name)} is not among the sequences."
            )
        if not concept:
            raise InputError(f"{table.place(row, concept_column)} is empty.")
        kind = STRUCTURE if concept.capitalize() in SECONDARY_NAMES.values() else FEATURE
        if np.isnan(start) and (kind == STRUCTURE or not np.isnan(end)):
            raise InputError(f"{table.place(row)}: {quote(concept)} has no start position.")
        record = by_id[name]
        if np.isnan(start):
            known[FAMILY][record.id].append(Span(concept, 0, len(record.sequence)))
            continue
        end = start if np.isnan(end) else end
        if not (1 <= start <= end <= len(record.sequence) and start % 1 == end % 1 == 0):
            raise InputError(
                f"{table.place(row, start_column or id_column)}: {start:g} to {end:g} is not a "
                f"stretch of {quote(name)}, whose positions run from 1 to {len(record.sequence)}."
            )
        concept = concept.capitalize() if kind == STRUCTURE else concept
        known[kind][record.id].append(Span(concept, int(start) - 1, int(end)))
    return known
