"""The general engine: gradient descent on any labelled strings, from any start.

exp(W / λ) is taken once for each entry of W, not once for each token of each string. Strings that
share a query are packed into equal blocks, so the whole forward pass is one batched product and
the backward pass another.
"""

import numpy as np

from livepapers.parity.model import Model, embedding_indices, used_cells
from livepapers.parity.settings import Settings
from livepapers.parity.strings import Examples, Floats

_BLOCK_OVERHEAD = 16  # what one more block costs, in strings


class GeneralEngine:
    """Trains `runs` models side by side, from the same starting u and W."""

    def __init__(self, settings: Settings, examples: Examples, lams: Floats) -> None:
        self._examples, size = examples, 2 * settings.longest
        generator = np.random.default_rng([settings.seed, 0, 2])
        u = generator.normal(0, settings.start_scale, size)
        W = generator.normal(0, settings.start_scale, (size, size)) * used_cells(settings.longest)
        self._half_u = np.tile(u / 2, (len(lams), 1))
        self._logits = np.ascontiguousarray(W.T[:, None] / lams[:, None])  # (query, runs, key)
        self.state = (self._logits, self._half_u)

        sharing = [
            (group, rows)
            for group in examples
            for letter in (0, 1)
            if len(rows := np.flatnonzero(group.tokens[:, -1] == letter))
        ]
        counts = np.array([len(rows) for _, rows in sharing])
        width = min(
            (2**power for power in range(10)),
            key=lambda width: np.ceil(counts / width).sum() * (width + _BLOCK_OVERHEAD),
        )
        blocks = [
            (group, rows[start : start + width])
            for group, rows in sharing
            for start in range(0, len(rows), width)
        ]
        self._keys = np.zeros((len(blocks), size, width))
        self._labels, self._shares = np.zeros((2, len(blocks), 1, width))
        self._queries = np.zeros(len(blocks), np.intp)
        for block, (group, rows) in enumerate(blocks):
            padded = np.resize(rows, width)  # repeats fill the block, and carry no weight
            keys = embedding_indices(group.tokens[padded])
            self._keys[block, keys, np.arange(width)[:, None]] = 1
            self._labels[block] = group.labels[padded]
            self._shares[block, 0, : len(rows)] = 1 / (2 * len(group.labels))
            self._queries[block] = keys[0, -1]

    def set_rates(self, eta: float, logit_rates: Floats) -> None:
        self._eta, self._logit_rates = eta, logit_rates[:, None]

    def advance(self, count: int, careful: bool) -> Floats:
        if careful:
            return np.array([self._careful_step() for _ in range(count)])
        logits, half_u, keys, labels = self._logits, self._half_u, self._keys, self._labels
        size, runs, _ = logits.shape
        blocks, _, width = keys.shape
        by_query = np.eye(size)[:, self._queries]
        # Each of these holds two quantities, one above the other, so that one product serves both.
        factors, gathered = np.empty((2, size, 2 * runs, size))
        sums, slopes = np.empty((2, blocks, 2 * runs, width))
        weights, total, slope, pull = (both[:, :runs] for both in (factors, sums, slopes, gathered))
        scored, weighted, moment, drag = (b[:, runs:] for b in (factors, sums, slopes, gathered))
        keys_t, flat, rates = keys.mT, gathered.reshape(size, -1), 2 * self._logit_rates
        twice_labels, least_margins = 2 * labels, np.empty(count)
        signed_shares = -twice_labels * self._shares
        for step in range(count):
            np.exp(logits, weights)
            np.multiply(weights, half_u, scored)
            np.matmul(factors.take(self._queries, axis=0), keys, sums)
            half_outputs = weighted / total
            margins = half_outputs * twice_labels
            least_margins[step] = margins.min()
            np.divide(signed_shares, (1 + np.exp(margins)) * total, slope)
            np.multiply(slope, half_outputs, moment)
            np.matmul(by_query, (slopes @ keys_t).reshape(blocks, -1), flat)
            logits -= rates * (scored * pull - weights * drag)
            half_u -= (weights * pull).sum(axis=0) * (self._eta / 2)
        return least_margins

    def _careful_step(self) -> float:
        models = self.models()
        margin = min((models.outputs(one.tokens) * one.labels).min() for one in self._examples)
        by_u, by_logits = models.gradients(self._examples)
        self._half_u -= self._eta / 2 * by_u
        self._logits -= self._logit_rates * by_logits.transpose(2, 0, 1)
        return float(margin)

    def largest_logit(self) -> float:
        return float(np.abs(self._logits).max())

    def models(self) -> Model:
        return Model(2 * self._half_u, self._logits.transpose(1, 2, 0).copy(), 1.0)
