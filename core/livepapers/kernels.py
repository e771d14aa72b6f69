"""The two operations that dominate a model's CPU profile, in their fastest exact forms."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# torch sends float32 products to MKL, which reaches under half of oneDNN's speed on AMD chips with
# AVX-512. With AVX2 alone, MKL is the faster.
_ONE_DNN = torch.backends.cpu.get_cpu_capability() == "AVX512" and hasattr(
    torch.ops.mkldnn, "_linear_pointwise"
)
# oneDNN compiles and keeps a kernel for each shape, so row counts are rounded up to few values.
_ROW_MULTIPLE = 16


def linear(x: Tensor, weight: Tensor, bias: Tensor, *, gelu: bool = False) -> Tensor:
    """`x @ weight.T + bias`, then GELU if asked. Not differentiable."""
    if not (_ONE_DNN and x.is_cpu and x.dtype == torch.float32):
        result = functional.linear(x, weight, bias)
        return functional.gelu(result) if gelu else result
    rows = x.reshape(-1, x.shape[-1])
    spare = -len(rows) % _ROW_MULTIPLE
    padded = functional.pad(rows, (0, 0, 0, spare)) if spare else rows
    fused, form = ("gelu", "none") if gelu else ("none", "")  # GELU's "none" is the exact form
    product: Tensor = torch.ops.mkldnn._linear_pointwise(padded, weight, bias, fused, [], form)
    return product[: len(rows)].reshape(*x.shape[:-1], len(weight))


def top_k(scores: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Values and columns of each row's k largest entries, in no set order."""
    if scores.is_cpu:
        # NumPy's vectorised selection takes half the time of torch.topk.
        array = scores.numpy()
        chosen = np.flatnonzero(array >= np.partition(array, -k, axis=1)[:, -k, None])
        if len(chosen) == k * len(array) and not np.isnan(array[:, 0]).any():  # no tie at the cut
            columns = torch.from_numpy(chosen.reshape(-1, k) % array.shape[1])
            return scores.gather(1, columns), columns
    values, columns = scores.topk(k, dim=1, sorted=False)
    return values, columns
