"""What the theorems predict from the transfer rows and their true labels."""

from typing import NamedTuple

import numpy as np

from livepapers.w2sg.metric import Floats, Overlap, Settings, Spectrum

Principal = tuple[Spectrum, Floats]  # with U, the principal directions as columns


class Prediction(NamedTuple):
    predicted_gap: float  # Theorem 3.8
    first_bound: float  # Corollary 5.1: C m1^2, where C = |y|^2 / n
    second_bound: float  # our form of Corollary 5.2: (sqrt(C) m2 + |(I - P_s) y| / sqrt(n))^2
    predicted_gain: float  # Theorem 4.1's Delta: the weak error outside the strong span
    m1: float
    m2: float


def predict(weak: Principal, strong: Principal, y: Floats, matched: Settings) -> Prediction:
    """`matched` must hold the ridges that the heads really have, gamma included."""
    (weak_spectrum, u_weak), (strong_spectrum, u_strong) = weak, strong
    pair = Overlap(weak_spectrum, strong_spectrum, u_strong.T @ u_weak, cka=np.nan)
    p_weak, p_strong, _ = pair.parts(matched)
    y = y / np.sqrt(len(y))
    y_weak, y_strong = y @ u_weak, y @ u_strong
    gap, metrics = pair.predicted_gap(matched, y_weak, y_strong), pair.score(matched)
    size = float(np.linalg.norm(y))
    weak_residual = float(np.linalg.norm(y - u_weak @ (p_weak * y_weak)))
    strong_residual = float(np.linalg.norm(y - u_strong @ (p_strong * y_strong)))
    return Prediction(
        predicted_gap=gap,
        first_bound=(size * metrics.m1) ** 2,
        second_bound=(size * metrics.m2 + strong_residual) ** 2,
        predicted_gain=weak_residual**2 - gap,
        m1=metrics.m1,
        m2=metrics.m2,
    )
