"""The collapsed engine: exact gradient descent on the paper's tasks in O(L²) a step.

From the zero start, symmetry leaves each length only two distinct cases, so the sum over 2^L
strings is a sum of two terms. The state is a score for each position and a row of attention
logits for each case and length.

- Even pairs and thoughts ask whether letter r matches the last. The cases are yes and no, and
  u[p, a] = u[p, b].
- Direct parity: swapping the first letter flips every label, so u[1, b] = -u[1, a] and the rest of
  u stays zero. The cases are the even and odd strings that begin with a. From length 4 on, no
  single key tells them apart.

With φ the attention, P = (∂loss/∂T) φ and G = P (u - T) / λ, an entry of W receives ½ G of its own
case if its key decides the case, ¼ of both cases' G if not, and twice as much on the diagonal.
"""

import numpy as np

from livepapers.parity.model import Model, used_cells
from livepapers.parity.settings import Settings
from livepapers.parity.strings import Floats


def symmetric_basis(settings: Settings) -> Floats:
    """Orthonormal columns (d, k) that span every u the symmetry allows."""
    parity = settings.task == "parity"
    positions = np.eye(settings.longest, 1 if parity else None)
    basis: Floats = np.kron(positions, [[1.0], [-1.0 if parity else 1.0]]) / np.sqrt(2.0)
    return basis


class CollapsedEngine:
    """Trains `runs` models side by side."""

    def __init__(self, settings: Settings, runs: int) -> None:
        longest, lengths = settings.longest, np.array(settings.lengths)
        parity = settings.task == "parity"
        positions = np.arange(1, longest + 1)
        inside = positions <= lengths[:, None]  # (lengths, positions)
        if parity:
            deciding = (lengths[:, None] == 2) | ((lengths[:, None] == 3) & (positions == 2))
        else:
            compared = [[settings.compared_position(length)] for length in lengths]
            deciding = (positions == compared) & (lengths[:, None] > 1)
        share = inside * np.where(positions == lengths[:, None], 0.5, 0.25)
        self._own, self._other = share * (1 + deciding), share * ~deciding
        # Both strings of length 1 are on the right side of u, so there both cases say yes.
        self._labels = np.concatenate([np.ones(len(lengths)), np.where(lengths > 1, -1.0, 1.0)])
        self._moving = positions == 1 if parity else positions > 0
        self._letter_signs = np.tile([1.0, -1.0 if parity else 1.0], longest)

        self._logits = np.tile(np.where(inside, 0.0, -np.inf), (runs, 2, 1, 1))  # W / λ
        self._reached = np.isfinite(self._logits)
        # Rows 1, u / 2 and -1: two products with them give every sum that a step needs.
        self._scores = np.tile(np.array([[1.0], [0.0], [-1.0]]), (runs, 1, longest))
        self.state = (self._logits, self._scores)

        key, query = np.indices((2 * longest, 2 * longest))
        case = np.where(parity & (query // 2 == 1), query % 2, (key + query) % 2)
        row = query // 2 + 1 - lengths[0]
        self._cells = used_cells(longest) & (row >= 0)
        self._sources = ((case * len(lengths) + row) * longest + key // 2)[self._cells]

    def set_rates(self, eta: float, logit_rates: Floats) -> None:
        # `advance` works with 4 P and 2 λ G, and stores u / 2. These factors undo that.
        rates = logit_rates[:, None, None, None] * np.ones(self._logits.shape) / 2
        self._own_rates, self._other_rates = rates * self._own, rates * self._other
        self._score_rates = np.tile(self._moving * eta / 16, (len(rates), 1, 1))

    def advance(self, count: int, careful: bool) -> Floats:
        # The time goes on calling NumPy, not on arithmetic: hence few calls, and no new arrays.
        runs, _, _, longest = self._logits.shape
        logits = self._logits.reshape(runs, -1, longest)  # (runs, cases × lengths, positions)
        forward, backward, half_u = self._scores[:, :2], self._scores[:, 1:], self._scores[:, 1:2]
        weights, pull, scratch = np.empty((3, *logits.shape))
        sums, slopes = np.empty((2, runs, 2, logits.shape[1]))
        total, weighted, slope, moment = sums[:, :1], sums[:, 1:], slopes[:, :1], slopes[:, 1:]
        weights_t, slopes_t, u_step = weights.mT, slopes.mT, np.empty(half_u.shape)
        labels = np.tile(self._labels, (runs, 1, 1))
        pulls, change = pull.reshape(self._logits.shape), scratch.reshape(self._logits.shape)
        swapped = pulls[:, ::-1]
        half_outputs = np.empty((count, *labels.shape))
        for half_output in half_outputs:
            np.exp(logits - logits.max(axis=2, keepdims=True) if careful else logits, weights)
            np.matmul(forward, weights_t, sums)
            np.divide(weighted, total, half_output)
            np.tanh(half_output, slope)
            slope -= labels
            slope /= total
            np.multiply(slope, half_output, moment)
            np.matmul(slopes_t, backward, pull)
            pull *= weights
            np.matmul(slope, weights, u_step)
            u_step *= self._score_rates
            half_u -= u_step
            np.multiply(swapped, self._other_rates, change)
            pulls *= self._own_rates
            scratch += pull
            logits -= scratch
        margins: Floats = 2 * (half_outputs * labels).min(axis=(1, 2, 3))
        return margins

    def largest_logit(self) -> float:
        return float(np.abs(self._logits[self._reached]).max())

    def models(self) -> Model:
        runs, size = len(self._logits), len(self._letter_signs)
        logits = np.zeros((runs, size, size))
        logits[:, self._cells] = self._logits.reshape(runs, -1)[:, self._sources]
        return Model(2 * self._scores[:, 1].repeat(2, axis=1) * self._letter_signs, logits, 1.0)
