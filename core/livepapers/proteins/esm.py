"""ESM-2 (Lin et al., Science 2023), run from any layer to any layer.

The forward pass is written out here, and tested against transformers, because the lab stops at
one layer, restarts from an edited one, and uses faster CPU kernels. It holds no hooks and no
tokenizer state, so calls cannot disturb each other.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from livepapers import hub
from livepapers.devices import Runner
from livepapers.errors import InputError, check_range, quote
from livepapers.files import refusing_damage
from livepapers.kernels import linear
from livepapers.progress import Progress, silent
from livepapers.proteins.windows import plan_windows

T = TypeVar("T")
BOS, PAD, EOS, UNKNOWN, MASK = 0, 1, 2, 3, 32
TOKEN_LETTERS = "LAGVSERTIDPKQNFYMHWCXBUZO"  # token ids 4 to 28; the first 20 are the standard ones
STANDARD_TOKENS = slice(4, 24)
_TOKEN_IDS = {letter: 4 + index for index, letter in enumerate(TOKEN_LETTERS)}
_TRAINING_MASK_SHARE = 0.15 * 0.8  # ESM-2 rescales embeddings as if masks were this common


def tokenize(sequence: str) -> Tensor:
    return torch.tensor([BOS, *(_TOKEN_IDS.get(letter, UNKNOWN) for letter in sequence), EOS])


class Esm:
    """One ESM-2 model. Layer N is the output of block N: `hidden_states[N]` in transformers."""

    def __init__(self, name: str, device: str | None = None, progress: Progress = silent) -> None:
        folder = hub.fetch_model(name, progress)
        config = _read_config(folder, name)
        self.name = name
        self.width: int = config["hidden_size"]
        self.depth: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._weights = _read_weights(folder, name)
        # The stored rotary frequencies are rounded, and the model was trained with those.
        stored = (weight for key, weight in self._weights.items() if key.endswith("inv_freq"))
        size = self.width // self._heads
        self._weights["frequencies"] = next(stored, 10_000 ** -(torch.arange(0, size, 2) / size))
        self.runner = Runner(self._move, device)

    def check_layer(self, layer: int) -> None:
        check_range(f"The layer of {self.name}", layer, 1, self.depth, whole=True)

    def map_hidden(
        self,
        sequences: Sequence[str],
        layer: int,
        reduce: Callable[[Tensor], T],
        progress: Progress = silent,
    ) -> list[list[T]]:
        """For each sequence, `reduce` of its residues x width states, one result a window.

        `reduce` may be called from several threads at once.
        """
        self.check_layer(layer)
        jobs = [(n, w) for n, text in enumerate(sequences) for w in plan_windows(len(text))]
        tokens = [tokenize(sequences[n][window.read]) for n, window in jobs]

        def run(batch: list[int]) -> list[T]:
            padded = torch.nn.utils.rnn.pad_sequence([tokens[i] for i in batch], True, PAD)
            states = self.states(padded, layer)[:, 1:].float()
            return [reduce(states[row, jobs[i][1].kept]) for row, i in enumerate(batch)]

        results: list[list[T]] = [[] for _ in sequences]
        reduced = self.runner.map([len(row) for row in tokens], run, progress, thread_safe=True)
        for (n, _), result in zip(jobs, reduced, strict=True):
            results[n].append(result)
        return results

    def hidden(self, sequences: Sequence[str], layer: int) -> list[Tensor]:
        """For each sequence, its residues x width states, on the CPU."""
        return [torch.cat(parts) for parts in self.map_hidden(sequences, layer, Tensor.cpu)]

    def states(self, tokens: Tensor, layer: int) -> Tensor:
        """batch x tokens -> batch x tokens x width. Call it inside `runner.map`."""
        tokens = tokens.to(self.runner.device)
        present, masked = tokens != PAD, tokens == MASK
        x = self._weights["embeddings.word_embeddings.weight"][tokens] * ~masked[..., None]
        scale = (1 - _TRAINING_MASK_SHARE) / (1 - masked.sum(1) / present.sum(1))
        visible = None if bool(present.all()) else present[:, None, None, :]
        return self._blocks(x * scale[:, None, None], range(layer), visible)

    def logits(self, states: Tensor, layer: int) -> Tensor:
        """Finish the forward pass from unpadded states of `layer`: batch x tokens x vocabulary."""
        x = self._blocks(states, range(layer, self.depth), None)
        x = self._norm(self._linear(x, "lm_head.dense", gelu=True), "lm_head.layer_norm")
        embeddings = self._weights["embeddings.word_embeddings.weight"]
        decoder = self._weights.get("lm_head.decoder.weight", embeddings)
        return functional.linear(x, decoder, self._weights["lm_head.bias"]).float()

    def _blocks(self, x: Tensor, blocks: range, visible: Tensor | None) -> Tensor:
        size = self.width // self._heads
        frequencies = self._weights["frequencies"]
        angles = torch.arange(x.shape[1], device=x.device)[:, None, None] * frequencies
        cos = torch.cat([angles.cos(), angles.cos()], -1)  # tokens x 1 x head size
        sin = torch.cat([-angles.sin(), angles.sin()], -1)
        for block in blocks:
            at = f"encoder.layer.{block}"
            normed = self._norm(x, f"{at}.attention.LayerNorm")
            q, k, v = (
                self._linear(normed, f"{at}.attention.self.{part}").unflatten(-1, (-1, size))
                for part in ("query", "key", "value")
            )
            q, k = (torch.addcmul(y * cos, y.roll(size // 2, -1), sin).to(v.dtype) for y in (q, k))
            mixed = functional.scaled_dot_product_attention(
                q.transpose(1, 2), k.transpose(1, 2), v.transpose(1, 2), visible
            )
            x = x + self._linear(mixed.transpose(1, 2).flatten(2), f"{at}.attention.output.dense")
            normed = self._norm(x, f"{at}.LayerNorm")
            wide = self._linear(normed, f"{at}.intermediate.dense", gelu=True)
            x = x + self._linear(wide, f"{at}.output.dense")
            if block == self.depth - 1:
                x = self._norm(x, "encoder.emb_layer_norm_after")
        return x

    def _linear(self, x: Tensor, name: str, *, gelu: bool = False) -> Tensor:
        return linear(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"], gelu=gelu)

    def _norm(self, x: Tensor, name: str) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(x, (self.width,), weight, bias, eps=1e-5)

    def _move(self, device: torch.device) -> None:
        self._weights = {key: weight.to(device) for key, weight in self._weights.items()}


def _read_config(folder: Path, name: str) -> dict[str, int]:
    with refusing_damage(f"{quote(name)} has no readable config.json."):
        config: dict[str, int] = {**json.loads((folder / "config.json").read_bytes())}
    expected = {"model_type": "esm", "position_embedding_type": "rotary", "token_dropout": True}
    if any(config.get(key) != value for key, value in expected.items()):
        raise InputError(f"{quote(name)} is not an ESM-2 model, such as facebook/esm2_t6_8M_UR50D.")
    return config


def _read_weights(folder: Path, name: str) -> dict[str, Tensor]:
    damaged = f"The weights of {quote(name)} are damaged. Delete them and download them again."
    with refusing_damage(damaged, SafetensorError):
        parts = [load_file(file) for file in folder.glob("model*.safetensors")] or [
            torch.load(file, "cpu", weights_only=True) for file in folder.glob("pytorch_model*.bin")
        ]
    weights = {k.removeprefix("esm."): v.float() for part in parts for k, v in part.items()}
    if "lm_head.bias" not in weights:
        raise InputError(f"{quote(name)} lacks the weights of an ESM-2 masked language model.")
    return weights
