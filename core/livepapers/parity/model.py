"""The one-layer transformer of Huang, Liang and Yang (ICML 2025, PMLR 267).

    φ = softmax over p of (x_pᵀ W x_L / λ)        T = Σ_p φ_p · uᵀx_p

x_p is the one-hot embedding of (position p, its letter), at index 2(p - 1) + [letter is b], and
the last token is the query. The answer is yes if T > 0.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError
from livepapers.parity.strings import Examples, Floats, Integers, Tokens, encode

TIE = 1e-12  # an output this near zero is rounding noise, and counts as a wrong answer


@dataclass(frozen=True, eq=False)
class Model:
    """`u` is (d,) and `W` is (d, d) as W[key, query]. Leading axes hold several models at once."""

    u: Floats
    W: Floats
    lam: float

    @property
    def longest(self) -> int:
        return int(self.u.shape[-1]) // 2

    def output(self, string: str) -> float:
        """T for a string of a and b, or of 0 and 1. Above zero means yes."""
        return float(self.outputs(self.accept(string)[None])[0])

    def accept(self, string: str) -> Tokens:
        """The string's tokens, if the model has weights for that many positions."""
        tokens = encode(string)
        if len(tokens) > self.longest:
            raise InputError(
                f"The string has {len(tokens)} letters, but this model has weights for only "
                f"{self.longest} positions. Shorten it, or train on longer strings."
            )
        return tokens

    def attention(self, tokens: Tokens) -> Floats:
        keys = embedding_indices(tokens)
        logits = self.W[..., keys, keys[:, -1:]] / self.lam  # (..., strings, positions)
        weights: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
        weights /= weights.sum(axis=-1, keepdims=True)
        return weights

    def token_scores(self, tokens: Tokens) -> Floats:
        return self.u[..., embedding_indices(tokens)]

    def outputs(self, tokens: Tokens) -> Floats:
        outputs: Floats = np.vecdot(self.attention(tokens), self.token_scores(tokens))
        return outputs

    def features(self, tokens: Tokens) -> Floats:
        """The attention layer's output v = Σ_p φ_p x_p for each string, so that T = uᵀv."""
        features = np.zeros((len(tokens), len(self.u)))
        np.put_along_axis(features, embedding_indices(tokens), self.attention(tokens), axis=1)
        return features

    def gradients(self, examples: Examples) -> tuple[Floats, Floats]:
        """∇_u and ∇_W of the loss: the sum over lengths of the mean logistic loss."""
        size = self.u.shape[-1]
        models = np.arange(self.u.size // size).reshape(*self.u.shape[:-1], 1, 1)
        by_u, by_W = np.zeros(self.u.size), np.zeros(self.W.size)
        for group in examples:
            attention, scores = self.attention(group.tokens), self.token_scores(group.tokens)
            outputs = np.vecdot(attention, scores)
            slopes = (np.tanh(outputs / 2) - group.labels) / (2 * len(group.labels))
            pull = slopes[..., None] * attention
            keys = embedding_indices(group.tokens)
            rows = models * size + keys
            by_u += np.bincount(rows.ravel(), pull.ravel(), len(by_u))
            pull *= (scores - outputs[..., None]) / self.lam
            by_W += np.bincount((rows * size + keys[:, -1:]).ravel(), pull.ravel(), len(by_W))
        return by_u.reshape(self.u.shape), by_W.reshape(self.W.shape)


def embedding_indices(tokens: Tokens) -> Integers:
    return 2 * np.arange(tokens.shape[-1], dtype=np.int64) + tokens


def token_names(longest: int) -> list[str]:
    """The embeddings in order: 1a, 1b, 2a, ..."""
    return [f"{position}{letter}" for position in range(1, longest + 1) for letter in "ab"]


def used_cells(longest: int) -> NDArray[np.bool_]:
    """The entries of W that a string can reach: a key before the query, or the query itself."""
    key, query = np.indices((2 * longest, 2 * longest))
    used: NDArray[np.bool_] = (key // 2 < query // 2) | (key == query)
    return used
