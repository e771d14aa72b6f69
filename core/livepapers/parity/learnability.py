"""Proving, before any training, that this model cannot represent a language.

The softmax's denominator is positive, so T has the sign of Σ_p u[p] exp(W[p, query] / λ). For one
length and last letter, that is a linear threshold on the other letters. No threshold exists
exactly when some mix of yes-strings has, at every position, the same share of b as some mix of
no-strings (Gordan's theorem). A linear program finds such strings, and they are the proof.
"""

from dataclasses import dataclass

import numpy as np

from livepapers.parity.settings import Settings
from livepapers.parity.strings import Floats, Tokens, decode
from livepapers.parity.tasks import all_examples, is_sampled
from livepapers.progress import Progress, silent


@dataclass(frozen=True)
class Verdict:
    """Passing is necessary for learning, not sufficient: all lengths also share u's signs."""

    impossible_at: int | None  # the first length at which no weights can be right
    checked_up_to: int
    sampled: bool  # long strings were sampled, so a shorter proof may have been missed
    proof: tuple[tuple[str, bool, float], ...] = ()  # string, whether a member, weight in its mix


def check_language(settings: Settings, progress: Progress = silent) -> Verdict:
    sampled = is_sampled(settings)
    for group in all_examples(settings):
        progress(group.length / settings.longest, f"Checking length {group.length}")
        for last in (0, 1):
            rows = group.tokens[:, -1] == last
            tokens, labels = group.tokens[rows], group.labels[rows]
            if (weights := _equal_mixes(tokens, labels)) is not None:
                proof = tuple(
                    (decode(tokens[row]), bool(labels[row] > 0), float(weights[row]))
                    for row in sorted(np.flatnonzero(weights), key=lambda row: -labels[row])
                )
                return Verdict(group.length, group.length, sampled, proof)
    return Verdict(None, settings.longest, sampled)


def _equal_mixes(tokens: Tokens, labels: Floats) -> Floats | None:
    from scipy.optimize import linprog  # slow to import, and the opening view does without

    if len(np.unique(labels)) < 2:
        return None
    system = np.vstack([tokens[:, :-1].T * labels, labels > 0, labels < 0])
    target = np.append(np.zeros(len(system) - 2), [1.0, 1.0])
    found = linprog(np.zeros(len(labels)), A_eq=system, b_eq=target, method="highs-ds")
    if not found.success:
        return None
    weights = np.where(found.x > 1e-10, found.x, 0.0)
    return weights if np.abs(system @ weights - target).max() < 1e-8 else None
