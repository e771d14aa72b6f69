"""The sparse autoencoder of Adams, Bai, Lee, Yu and AlQuraishi (ICML 2025), and its relatives.

u = (x - mean) / (sd + 1e-5)                    per residue
z = ReLU(top k of (u - b_pre) @ w_enc + b_enc)
x_hat = (z @ w_dec + b_pre) * sd + mean
"""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from livepapers.kernels import linear, top_k

Scaling = Literal["standardise", "sqrt_width", "none"]


def standardise(x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each row at mean 0 and standard deviation 1, with the mean and deviation removed."""
    mean = x.mean(-1, keepdim=True)
    centred = x - mean
    sd = centred.norm(dim=-1, keepdim=True) / math.sqrt(x.shape[-1] - 1)
    return centred / (sd + 1e-5), mean, sd


@dataclass(frozen=True, eq=False)
class Sae:
    """Weights, one row a latent. With `k` of None, every latent above `threshold` is kept."""

    encoder: Tensor  # latents x width
    decoder: Tensor  # latents x width
    b_enc: Tensor
    b_pre: Tensor
    k: int | None
    scaling: Scaling = "standardise"
    threshold: float = 0.0
    display_scale: Tensor | None = None  # activations are shown divided by this

    @property
    def latents(self) -> int:
        return len(self.encoder)

    @property
    def width(self) -> int:
        return self.encoder.shape[1]

    @cached_property
    def fingerprint(self) -> str:
        """Ties an atlas or a probe to the SAE that it was made with."""
        content = self.encoder.cpu().numpy().tobytes() + f"{self.k} {self.threshold}".encode()
        return hashlib.sha256(content).hexdigest()[:16]

    def to(self, device: torch.device) -> "Sae":
        if self.encoder.device == device:
            return self
        moved = {k: v.to(device) for k, v in vars(self).items() if isinstance(v, Tensor)}
        return replace(self, **moved)  # type: ignore[arg-type]

    def scale(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The SAE's input u, and the offset and factor that turn its output back into states."""
        if self.scaling == "standardise":
            return standardise(x)
        factor = torch.ones_like(x[:, :1])
        if self.scaling == "sqrt_width":
            factor = x.norm(dim=-1, keepdim=True) / math.sqrt(self.width)
        return x / factor, torch.zeros_like(factor), factor

    def encode(self, x: Tensor) -> sparse.csr_array:
        """residues x width states -> residues x latents activations, sparse, on the CPU."""
        with torch.autocast(x.device.type, enabled=False):  # near-ties need full precision
            scores = linear(self.scale(x)[0] - self.b_pre, self.encoder, self.b_enc)
        if self.k is None:
            z = sparse.csr_array((scores * (scores > self.threshold)).cpu().numpy())
        else:
            values, columns = top_k(scores, self.k)
            starts = np.arange(len(x) + 1, dtype=np.int32) * self.k
            entries = (values.relu().cpu().numpy().ravel(), columns.int().cpu().numpy().ravel())
            z = sparse.csr_array((*entries, starts), shape=scores.shape)
            z.eliminate_zeros()
            z.sort_indices()
        if self.display_scale is not None:
            z.data /= self.display_scale.cpu().numpy()[z.indices]
        return z

    def directions(self) -> Tensor:
        """What one unit of each displayed activation adds to u: latents x width."""
        scale = self.display_scale
        return self.decoder if scale is None else self.decoder * scale[:, None]

    def reconstruct(self, x: Tensor) -> Tensor:
        _, offset, factor = self.scale(x)
        decoded = torch.from_numpy(self.encode(x) @ self.directions().cpu().numpy())
        return (decoded.to(x.device) + self.b_pre) * factor + offset
