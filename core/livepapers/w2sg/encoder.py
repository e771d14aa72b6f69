"""A Hugging Face text model as a stack of frozen representations. Importing this imports torch."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from transformers.pytorch_utils import Conv1D

from livepapers import kernels
from livepapers.devices import Runner
from livepapers.errors import InputError, quote
from livepapers.hub import fetch_model
from livepapers.progress import Progress, silent

CPU_TOKENS = 1024  # a batch: enough rows to fill the matrix units, few enough to stay in cache


class Encoder:
    """Mean-pools every hidden state of one model, in a single forward pass."""

    def __init__(
        self,
        name: str,
        progress: Progress = silent,
        device: str | None = None,
        *,
        reduced_precision: bool = True,
    ) -> None:
        self.name = name
        self._tokenizer, self._model = _load(name, fetch_model(name, progress))
        self._tokenizer_lock = threading.Lock()
        positions = getattr(self._model.config, "max_position_embeddings", None) or 100_000
        if hasattr(getattr(self._model, "embeddings", None), "padding_idx"):
            positions -= 2  # RoBERTa and MPNet spend two of their positions on padding
        self.longest = int(min(positions, self._tokenizer.model_max_length))
        self.runner = Runner(
            self._model.to, device, reduced_precision=reduced_precision, cpu_tokens=CPU_TOKENS
        )
        try:
            probe = self._tokenize(["a short text"], self.longest)[0]
            self.layers, self.width = self.runner.map([1], lambda _: [self._pool(probe)[0]])[
                0
            ].shape
        except (AttributeError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"{quote(name)} is not a model that reads plain text.") from error

    def encode(
        self,
        texts: Sequence[str],
        max_tokens: int,
        progress: Progress = silent,
        out: NDArray[np.float32] | None = None,
    ) -> tuple[NDArray[np.float32], int]:
        """Layers x texts x width, written to `out` if given, and how many texts were cut short."""
        tokens, truncated = self._tokenize(texts, min(max_tokens, self.longest))
        lengths = [len(ids) for ids in tokens]
        if 0 in lengths:
            raise InputError(f"{quote(self.name)} finds no tokens in text {lengths.index(0) + 1}.")
        result = np.empty((self.layers, len(texts), self.width), np.float32) if out is None else out
        total, done = sum(lengths), 0

        def run(batch: list[int]) -> list[None]:
            nonlocal done
            progress(done / total, f"Running {self.name} on {self.runner.description}")
            result[:, batch] = self._pool([tokens[index] for index in batch]).swapaxes(0, 1)
            done += sum(lengths[index] for index in batch)
            return [None] * len(batch)

        self.runner.map(lengths, run)
        return result, truncated

    def _tokenize(self, texts: Sequence[str], limit: int) -> tuple[list[list[int]], int]:
        # One token more than the limit tells a text that just fits from one that does not.
        with self._tokenizer_lock:
            tokens = self._tokenizer(list(texts), truncation=True, max_length=limit + 1)[
                "input_ids"
            ]
            cut = [index for index, ids in enumerate(tokens) if len(ids) > limit]
            if cut:
                again = self._tokenizer([texts[i] for i in cut], truncation=True, max_length=limit)
                for index, ids in zip(cut, again["input_ids"], strict=True):
                    tokens[index] = ids
        return tokens, len(cut)

    def _pool(self, tokens: list[list[int]]) -> NDArray[np.float32]:
        """Texts x layers x width. Padding goes on the right, where it shifts no position."""
        lengths = torch.tensor([len(ids) for ids in tokens])
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        ids = torch.full(mask.shape, self._tokenizer.pad_token_id or 0)
        ids[mask] = torch.tensor([token for text in tokens for token in text])
        device = self.runner.device
        ids, mask = ids.to(device), mask.to(device)
        output = self._model(input_ids=ids, attention_mask=mask.long(), output_hidden_states=True)
        weights = (mask / lengths.to(device)[:, None])[:, None, :]
        with torch.autocast(device.type, enabled=False):
            pooled = torch.cat([weights @ state.float() for state in output.hidden_states], dim=1)
        return pooled.cpu().numpy()


class _Linear(torch.nn.Module):
    """Stands in for `Linear` and GPT-2's transposed `Conv1D`, with the faster CPU product."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        offset = weight.new_zeros(len(weight)) if bias is None else bias
        self.weight = torch.nn.Parameter(weight.contiguous(), requires_grad=False)
        self.bias = torch.nn.Parameter(offset, requires_grad=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return kernels.linear(x, self.weight, self.bias)


def _load(
    name: str, folder: Path
) -> tuple[transformers.PreTrainedTokenizerBase, transformers.PreTrainedModel]:
    try:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        remote, kind = "auto_map" in config, config.get("model_type")
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{quote(name)} has no config.json that can be read.") from error
    if remote and kind not in transformers.CONFIG_MAPPING:
        raise InputError(
            f"{quote(name)} needs code from its own repository, which Live Papers never runs. "
            "Embed the texts yourself and upload the embeddings."
        )
    transformers.logging.set_verbosity_error()  # a checkpoint's unused task head is no news
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        model, report = transformers.AutoModel.from_pretrained(
            folder,
            dtype=torch.float32,
            trust_remote_code=False,
            weights_only=True,
            output_loading_info=True,
        )
    except Exception as error:
        reason = quote(str(error).strip().split("\n")[0], 160)
        raise InputError(f"{quote(name)} cannot be loaded as a text model: {reason}.") from error
    if len(tokenizer) <= len(tokenizer.all_special_tokens):  # every word would be "unknown"
        raise InputError(f"{quote(name)} is incomplete: it has no tokenizer files.")
    # Missing weights would be random numbers, and their ranking would mean nothing.
    unused = ("pooler.", "decoder.") if model.config.is_encoder_decoder else ("pooler.",)
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        cause = "needs code from its own repository" if remote else "is incomplete"
        raise InputError(f"{quote(name)} {cause}: its weights lack {missing[0]}.")
    if model.config.is_encoder_decoder:
        model = model.get_encoder()
    model.config.use_cache = False
    for parent in list(model.modules()):
        for key, child in parent.named_children():
            if type(child) in (torch.nn.Linear, Conv1D):
                weight = child.weight.data.T if type(child) is Conv1D else child.weight.data
                setattr(parent, key, _Linear(weight, child.bias))
    return tokenizer, model.eval()
