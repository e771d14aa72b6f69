"""The metric as printed, with n x n kernels: the baseline of the tests and the benchmark."""

import numpy as np

from livepapers.w2sg import Score, Settings
from livepapers.w2sg.metric import Floats


def normalise(features: Floats) -> Floats:
    centred = features - features.mean(axis=0, dtype=np.float64)
    return np.asarray(centred / np.sqrt((centred**2).sum(axis=1).mean()))


def projection(features: Floats, alpha: float, beta: float) -> Floats:
    """(K/n) (K/n + beta I)^-1, for the kernel of the principal part."""
    rows = len(features)
    _, singular, axes = np.linalg.svd(features, full_matrices=False)
    principal = features @ axes[singular**2 >= max(alpha, 1e-10) * singular[0] ** 2].T
    kernel = principal @ principal.T / rows
    return np.linalg.solve(kernel + beta * np.eye(rows), kernel)


def literal_score(
    weak: Floats, strong: Floats, settings: Settings, y: Floats | None = None
) -> Score:
    weak, strong = normalise(weak), normalise(strong)
    p_weak = projection(weak, settings.alpha_weak, settings.beta_weak)
    p_strong = projection(strong, settings.alpha_strong, settings.beta_strong)
    missed = p_strong - p_strong @ p_weak
    k_weak, k_strong = weak @ weak.T, strong @ strong.T
    return Score(
        m1=float(np.linalg.norm(missed, 2)),
        m2=float(np.linalg.norm(missed @ p_strong, 2)),
        mf=float((missed**2).sum() / (p_strong**2).sum()),
        cka=float(np.vdot(k_weak, k_strong) / np.linalg.norm(k_weak) / np.linalg.norm(k_strong)),
        gap=None if y is None else float(np.mean((missed @ (y - y.mean())) ** 2)),
    )
