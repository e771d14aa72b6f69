"""SAE files: our own, InterProt's and InterPLM's. No file is ever unpickled without restriction."""

import io
import pickle
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from livepapers.errors import InputError, check_choice, check_range, quote
from livepapers.files import check_format, open_zip, refusing_damage
from livepapers.proteins.metadata import as_metadata, read_metadata
from livepapers.proteins.published import MODELS_BY_WIDTH
from livepapers.proteins.sae import Sae

FORMAT = 1
INTERPROT_K = 128  # their files store no k; their notebooks and viewer use this
MAX_LATENTS = 65_536
_ABOUT = {"model": str, "layer": int, "k": int}


@dataclass(frozen=True)
class Checkpoint:
    sae: Sae
    model: str
    layer: int


def checkpoint_bytes(checkpoint: Checkpoint) -> bytes:
    """A TopK SAE in InterProt's tensor layout, as float16, with its model, layer and k."""
    sae = checkpoint.sae
    if sae.scaling != "standardise":
        raise InputError("Only an SAE of InterProt's kind can be saved; keep this one's own file.")
    tensors = {"w_enc": sae.encoder.T, "w_dec": sae.decoder, "b_enc": sae.b_enc, "b_pre": sae.b_pre}
    about = {"format": FORMAT, "model": checkpoint.model, "layer": checkpoint.layer, "k": sae.k}
    halved = {key: tensor.half().contiguous() for key, tensor in tensors.items()}
    return safetensors.torch.save(halved, as_metadata(about))


def read_checkpoint(
    content: bytes,
    name: str,
    *,
    model: str | None = None,
    layer: int | None = None,
    k: int | None = None,
    sparsity: str | None = None,
) -> Checkpoint:
    """Arguments override what the file, and then its name, say about model, layer and k."""
    tensors, about = _read_tensors(content, name)
    if "w_enc" in tensors:
        sae = _interprot(tensors, name, about.get("k", INTERPROT_K))
    elif "encoder.weight" in tensors:
        with refusing_damage(f"{name}: 'k' and 'normalize_to_sqrt_d' must be single values."):
            sae = _interplm(tensors, name, sparsity)
    else:
        raise InputError(
            f"{name} is not an SAE of a known layout: it has neither 'w_enc' (InterProt) nor "
            f"'encoder.weight' (InterPLM), but {quote(', '.join(tensors) or 'no tensors')}."
        )
    check_range(f"The latent count of {name}", sae.latents, 2, MAX_LATENTS, whole=True)
    if k is not None and sae.k is None:
        raise InputError(f"{name} is not a TopK SAE, so it takes no k.")
    if sae.k is not None:
        k = min(sae.k, sae.latents) if k is None else k
        check_range("k", k, 1, sae.latents, whole=True)
        sae = replace(sae, k=k)
    model = model or about.get("model") or MODELS_BY_WIDTH.get(sae.width)
    if model is None:
        widths = ", ".join(map(str, MODELS_BY_WIDTH))
        raise InputError(f"{name} has width {sae.width}, but ESM-2 models have width {widths}.")
    named = re.findall(r"(?:_l|layer_)(\d+)", name)
    layer = about.get("layer", int(named[-1]) if named else None) if layer is None else layer
    if layer is None:
        raise InputError(f"{name} does not say which layer it was trained on. Give the layer.")
    return Checkpoint(sae, model, layer)


def _read_tensors(content: bytes, name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    damaged = f"{Path(name).name} is truncated, damaged, or not a safetensors or PyTorch file."
    if content[8:9] == b"{":
        with refusing_damage(damaged, SafetensorError):
            tensors, about = safetensors.torch.load(content), read_metadata(content)
        check_format(name, about.get("format", FORMAT), FORMAT)
        if not all(isinstance(about[key], kind) for key, kind in _ABOUT.items() if key in about):
            raise InputError(damaged)
        return tensors, about
    if content[:2] == b"PK":
        try:
            open_zip(content, name)
        except InputError as error:
            raise InputError(damaged) if error.__cause__ else error from None
    elif content[:1] != b"\x80":
        raise InputError(damaged)
    try:
        state = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{name} holds pickled Python objects, which could run code, so it was not opened. "
            "Save only its tensors, as safetensors."
        ) from error
    except Exception as error:  # torch reports a broken archive with many error types
        raise InputError(damaged) from error
    state = state.get("state_dict", state) if isinstance(state, dict) else state
    if not isinstance(state, dict):
        return {}, {}
    return {str(key).removeprefix("sae_model."): value for key, value in state.items()}, {}


def _shaped(tensors: dict[str, Any], name: str, shapes: dict[str, str]) -> list[Tensor]:
    """The named tensors as float32, whose shapes, such as "dm", must agree on each letter."""
    sizes: dict[str, int] = {}
    for key, letters in shapes.items():
        if not isinstance(tensors.get(key), Tensor):
            raise InputError(f"{name} lacks the tensor '{key}'.")
        shape = list(tensors[key].shape)
        expected = [sizes.setdefault(letter, n) for letter, n in zip(letters, shape, strict=False)]
        if shape != expected or len(shape) != len(letters):
            raise InputError(
                f"{name}: '{key}' has shape {shape}, which does not fit the other tensors."
            )
    return [tensors[key].detach().float() for key in shapes]


def _interprot(tensors: dict[str, Any], name: str, k: int) -> Sae:
    weights = _shaped(tensors, name, {"w_enc": "dm", "w_dec": "md", "b_enc": "m", "b_pre": "d"})
    if not all(weight.isfinite().all() for weight in weights):
        raise InputError(f"{name} has weights that are NaN or infinite.")
    encoder, decoder, b_enc, b_pre = weights
    return Sae(encoder.T.contiguous(), decoder, b_enc, b_pre, k)


def _interplm(tensors: dict[str, Any], name: str, sparsity: str | None) -> Sae:
    bias = "b_dec" if "b_dec" in tensors else "bias"
    shapes = {"encoder.weight": "md", "decoder.weight": "dm", "encoder.bias": "m", bias: "d"}
    encoder, decoder, b_enc, b_pre = _shaped(tensors, name, shapes)
    scale = torch.ones_like(b_enc)
    if "activation_rescale_factor" in tensors:
        scale = _shaped(tensors, name, {"encoder.bias": "m", "activation_rescale_factor": "m"})[1]
    # Their normalisation divides by a dead latent's maximum of zero.
    alive = (encoder.sum(1) + decoder.sum(0) + b_enc + scale).isfinite() & (scale > 0)
    k, threshold = None, 0.0
    if "k" in tensors:
        if sparsity is None:
            raise InputError(
                f"{name} may be a TopK or a BatchTopK SAE, and does not say which. "
                "Choose its sparsity: 'topk' or 'batch_topk'."
            )
        check_choice("sparsity", sparsity, ("topk", "batch_topk"))
        if sparsity == "topk":
            k = int(tensors["k"])
        else:
            threshold = max(0.0, float(_shaped(tensors, name, {"threshold": ""})[0]))
    return Sae(
        encoder=encoder.where(alive[:, None], 0).contiguous(),
        decoder=decoder.T.where(alive[:, None], 0).contiguous(),
        b_enc=b_enc.where(alive, 0),
        b_pre=b_pre,
        k=k,
        scaling="sqrt_width" if tensors.get("normalize_to_sqrt_d", False) else "none",
        threshold=threshold,
        display_scale=scale.where(alive, 1),
    )
