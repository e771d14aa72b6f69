"""How well each latent predicts each concept, counted shard by shard.

Concept and threshold are chosen on one half of the sequence clusters and scored on the other.
Families follow the paper (whole proteins); the rest follow InterPLM (precision by residue, and for
features, recall by annotated span).
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from livepapers.proteins.atlas.entries import (
    AMINO_ACID,
    FAMILY,
    FEATURE,
    POSITION,
    STRUCTURE,
    Entry,
    Span,
)
from livepapers.proteins.sequences import AMINO_ACIDS

KINDS = (FAMILY, FEATURE, AMINO_ACID, POSITION, STRUCTURE)
RESIDUE_THRESHOLDS = (0.0, 0.15, 0.5, 0.6, 0.8)  # InterPLM's, on a latent's own 0 to 1 scale
FAMILY_THRESHOLDS = tuple(step / 10 for step in range(1, 10))  # the paper's
MIN_PROTEINS, MIN_PROTEINS_A_HALF = 10, 3
SCORES = ("f1", "precision", "recall", "hits")


def spans_of(entry: Entry, kind: str) -> list[Span] | None:
    if kind == POSITION:
        length = len(entry.sequence)
        return [Span("First residue", 0, 1), Span("Last residue", length - 1, length)]
    return [] if kind == AMINO_ACID else entry.spans.get(kind)


def pool_max(z: sparse.csr_array, lengths: Sequence[int]) -> NDArray[np.float32]:
    """residues x latents -> proteins x latents, each latent's peak in each protein."""
    peaks = np.zeros((len(lengths), z.shape[1]), np.float32)
    owners = np.repeat(np.arange(len(lengths)), np.diff(z.indptr[np.cumsum([0, *lengths])]))
    np.maximum.at(peaks.ravel(), owners * z.shape[1] + z.indices, z.data)
    return peaks


class Tally:
    """Counts for one kind of concept. A row is a protein for families, and otherwise a residue."""

    def __init__(self, kind: str, entries: Sequence[Entry], units: int) -> None:
        self.kind = kind
        self.thresholds = FAMILY_THRESHOLDS if kind == FAMILY else RESIDUE_THRESHOLDS
        self.members = _common_concepts(kind, entries)
        self._index = {concept: index for index, concept in enumerate(self.members)}
        shape, steps = (len(self.members), units), len(self.thresholds)
        self._rows = np.zeros(2)
        self._positives, self._targets = np.zeros((2, shape[0])), np.zeros((2, shape[0]))
        self._predicted = np.zeros((2, steps, units))
        self._hits, self._found = (
            [[sparse.csr_array(shape, dtype=np.float32) for _ in range(steps)] for _ in range(2)]
            for _ in range(2)
        )

    def add(self, entries: Sequence[Entry], scaled: sparse.csr_array) -> None:
        """Count a shard. `scaled` is residues x units, on each unit's 0 to 1 scale."""
        starts = np.cumsum([0, *(len(entry.sequence) for entry in entries)])
        for half in (0, 1):
            used = [
                n
                for n, e in enumerate(entries)
                if e.half == half and spans_of(e, self.kind) is not None
            ]
            if used and self.members:
                rows = np.concatenate([np.arange(starts[n], starts[n + 1]) for n in used])
                self._add_half(half, [entries[n] for n in used], scaled[rows])

    def _add_half(self, half: int, entries: Sequence[Entry], values: sparse.csr_array) -> None:
        if self.kind == FAMILY:
            values = sparse.csr_array(pool_max(values, [len(entry.sequence) for entry in entries]))
        spans, concept_of = self._spans(entries, values.shape[0])  # spans x rows, concepts x spans
        membership = (concept_of @ spans).sign()
        self._rows[half] += values.shape[0]
        self._positives[half] += membership.sum(1)
        self._targets[half] += (concept_of if self.kind == FEATURE else membership).sum(1)
        for step, threshold in enumerate(self.thresholds):
            values.data[
                values.data < threshold if self.kind == FAMILY else values.data <= threshold
            ] = 0
            values.eliminate_zeros()
            active = values.sign()
            self._predicted[half, step] += np.bincount(active.indices, minlength=active.shape[1])
            self._hits[half][step] += membership @ active
            if self.kind == FEATURE:
                self._found[half][step] += concept_of @ (spans @ active).sign()

    def _spans(
        self, entries: Sequence[Entry], rows: int
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        covered, concepts, offset = [], [], 0
        if self.kind == AMINO_ACID:
            letters = np.frombuffer("".join(entry.sequence for entry in entries).encode(), np.uint8)
            covered = [np.flatnonzero(letters == ord(letter)) for letter in AMINO_ACIDS]
            concepts = list(range(len(AMINO_ACIDS)))
        for number, entry in enumerate(entries):
            for concept, start, end in spans_of(entry, self.kind) or ():
                if concept in self._index:
                    concepts.append(self._index[concept])
                    whole = self.kind == FAMILY
                    covered.append(np.array([number]) if whole else np.arange(start, end) + offset)
            offset += len(entry.sequence)
        columns, count = np.concatenate([np.zeros(0, int), *covered]), len(concepts)
        ones, ends = (
            np.ones(max(len(columns), count), np.float32),
            np.cumsum([0, *map(len, covered)]),
        )
        return (
            sparse.csr_array((ones[: len(columns)], columns, ends), (count, rows)),
            sparse.csr_array((ones[:count], (concepts, range(count))), (len(self.members), count)),
        )

    def best(self, by: str, min_precision: float = 0.0) -> pd.DataFrame:
        """The best pairing for each "latent" or "concept" on one half, scored on the other."""
        candidates = []
        for step, hits in enumerate(self._hits[0]):
            concept, latent = hits.nonzero()
            scores = self._score(0, step, concept, latent)
            table = pd.DataFrame(
                {"concept": concept, "latent": latent, "step": step, "chosen_f1": scores[0]}
            )
            precise = (scores[1] >= min_precision) & (scores[3] >= MIN_PROTEINS_A_HALF)
            candidates.append(_best_rows(table[precise], by))
        best = _best_rows(pd.concat(candidates), by).sort_values(by, ignore_index=True)
        held_out = np.zeros((len(best), len(SCORES)))
        for step, rows in best.groupby("step"):
            pairs = rows["concept"].to_numpy(), rows["latent"].to_numpy()
            held_out[rows.index] = self._score(1, step, *pairs).T
        concepts = best["concept"].to_numpy(int)
        return best.drop(columns="step").assign(
            kind=self.kind,
            concept=np.array(list(self.members), str)[concepts],
            threshold=np.array(self.thresholds)[best["step"].to_numpy(int)],
            **dict(zip(SCORES, held_out.T, strict=True)),
            base_rate=self._positives[1, concepts] / max(1, self._rows[1]),
            proteins=np.array(list(self.members.values()), int)[concepts],
        )

    def counts(self, step: int) -> NDArray[np.float32]:
        """concepts x units: rows of both halves where the unit is above that threshold."""
        total: NDArray[np.float32] = (self._hits[0][step] + self._hits[1][step]).toarray()
        return total

    def _score(
        self, half: int, step: int, concept: NDArray[np.integer], latent: NDArray[np.integer]
    ) -> NDArray[np.float64]:
        if not len(concept):
            return np.zeros((len(SCORES), 0))
        self._hits[half][step].sort_indices()
        hits = self._hits[half][step][concept, latent]
        found = (
            self._found[half][step].sorted_indices()[concept, latent]
            if self.kind == FEATURE
            else hits
        )
        precision = hits / np.maximum(1, self._predicted[half, step, latent])
        recall = found / np.maximum(1, self._targets[half, concept])
        return np.stack(
            [
                2 * precision * recall / np.maximum(1e-12, precision + recall),
                precision,
                recall,
                hits,
            ]
        )


def _best_rows(table: pd.DataFrame, by: str) -> pd.DataFrame:
    return table.sort_values("chosen_f1", ascending=False, kind="stable").drop_duplicates(by)


def _common_concepts(kind: str, entries: Sequence[Entry]) -> dict[str, int]:
    """Concepts with enough proteins in both halves to be scored, and their protein counts."""
    if kind == AMINO_ACID:
        return {
            name: sum(letter in e.sequence for e in entries) for letter, name in AMINO_ACIDS.items()
        }
    halves: list[Counter[str]] = [Counter(), Counter()]
    for entry in entries:
        halves[entry.half].update({span.concept for span in spans_of(entry, kind) or ()})
    return {
        concept: count
        for concept, count in sorted((halves[0] + halves[1]).items())
        if count >= MIN_PROTEINS and min(half[concept] for half in halves) >= MIN_PROTEINS_A_HALF
    }
