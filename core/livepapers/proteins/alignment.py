"""Matching residues between related sequences, and grouping sequences that are alike."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from livepapers.errors import InputError
from livepapers.progress import Progress, silent

MAX_ALIGNMENT_CELLS = 100_000_000
WORD = 5
FAILED_TRIES = 3  # unrelated candidates that are aligned before a sequence is left alone
SIMILAR_SCORE_SHARE = 0.2  # of the shorter sequence's score against itself: about 30% identity
_IN_BLOSUM = str.maketrans("UO", "CK")


@cache
def _aligner(mode: str) -> Any:
    aligner = PairwiseAligner(mode=mode, open_gap_score=-12, extend_gap_score=-1)
    aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")
    if mode == "global":
        aligner.end_gap_score = 0
    return aligner


def match_positions(part: str, whole: str) -> NDArray[np.int64]:
    """For each residue of `part`, its index in `whole`, or -1 where it has none."""
    if (start := whole.find(part)) >= 0:
        return np.arange(start, start + len(part))
    if len(part) * len(whole) > MAX_ALIGNMENT_CELLS:
        raise InputError(
            f"Sequences of {len(part):,} and {len(whole):,} residues are too long to align; "
            f"the limit is {MAX_ALIGNMENT_CELLS:,} pairs of residues."
        )
    best = _aligner("global").align(part.translate(_IN_BLOSUM), whole.translate(_IN_BLOSUM))[0]
    positions = np.full(len(part), -1)
    for (start, end), (other_start, other_end) in zip(*best.aligned, strict=True):
        positions[start:end] = np.arange(other_start, other_end)
    return positions


def identity(part: str, whole: str, positions: NDArray[np.int64]) -> float:
    """Identical matched residues, as a share of the shorter sequence."""
    same = sum(at >= 0 and whole[at] == letter for letter, at in zip(part, positions, strict=True))
    return float(same / min(len(part), len(whole)))


def group_similar(sequences: Sequence[str], progress: Progress = silent) -> NDArray[np.int64]:
    """A group number for each sequence; relatives, and relatives of relatives, share one.

    Candidates share five-letter words and are confirmed by local alignment, so remote homologues
    that share no word are missed.
    """
    first_seen: dict[str, int] = {}
    groups = DisjointSet(range(len(sequences)))
    for index, sequence in enumerate(sequences):
        groups.merge(index, first_seen.setdefault(sequence, index))
    words = _word_matrix(sequences)
    holders = words.T.tocsr()
    lengths = np.array([len(sequence) for sequence in sequences])
    for index, sequence in enumerate(sequences):
        progress(index / len(sequences), "Grouping similar sequences")
        own = words.indices[words.indptr[index] : words.indptr[index + 1]]
        others, shared = np.unique(holders[own].indices, return_counts=True)
        # Unrelated proteins share about one word in a million pairs of positions.
        surprise = shared - 4e-6 * lengths[index] * lengths[others]
        failures = 0
        for other in others[np.argsort(-surprise, kind="stable")][: int((surprise > 0.5).sum())]:
            if groups.connected(index, other):
                continue
            if _are_similar(sequence, sequences[other]):
                groups.merge(index, other)
            elif (failures := failures + 1) == FAILED_TRIES:
                break
    numbers: NDArray[np.int64] = np.array([groups[index] for index in range(len(sequences))])
    return numbers


def _word_matrix(sequences: Sequence[str]) -> sparse.csr_array:
    """sequences x distinct words, true where the sequence holds the word."""
    rows = []
    for sequence in sequences:
        letters = np.frombuffer(sequence.ljust(WORD, "X").encode(), np.uint8) - ord("A")
        codes = np.lib.stride_tricks.sliding_window_view(letters, WORD) @ 26 ** np.arange(WORD)
        rows.append(np.unique(codes).astype(np.int32))
    distinct, columns = np.unique(np.concatenate(rows), return_inverse=True)
    entries = (np.ones(len(columns), bool), columns, np.cumsum([0, *map(len, rows)]))
    return sparse.csr_array(entries, shape=(len(sequences), len(distinct)))


def _are_similar(first: str, second: str) -> bool:
    shorter, longer = sorted((s.translate(_IN_BLOSUM) for s in (first, second)), key=len)
    shorter = shorter[:2_000]  # enough to recognise a relative, and it bounds the time
    score = _aligner("local").score(shorter, longer)
    # Karlin-Altschul statistics for BLOSUM62 with these gap costs; 5.2 is its mean self-score.
    by_chance = 0.041 * len(shorter) * len(longer) * math.exp(-0.267 * score)
    return bool(by_chance < 1e-3 and score >= SIMILAR_SCORE_SHARE * 5.2 * len(shorter))
