"""Where models run, and how work is batched there. Importing this module imports torch."""

import os
import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

import torch

from livepapers.cores import one_to_a_core
from livepapers.errors import InputError, quote
from livepapers.progress import Progress, silent

T = TypeVar("T")
GPU_TOKEN_BUDGET = 32_768
TOKENS_A_CORE = 1024  # between two reports of progress
CPU = torch.device("cpu")


def pick_device(name: str | None = None) -> torch.device:
    """CUDA, then MPS, then the CPU, unless `name` or `LIVEPAPERS_DEVICE` says otherwise."""
    usable = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    usable = ["cuda", *usable] if usable and torch.cuda.is_available() else []
    usable += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    wanted = (name or os.environ.get("LIVEPAPERS_DEVICE") or usable[0]).strip().lower()
    if wanted not in usable:
        setting = "The device" if name else "LIVEPAPERS_DEVICE"
        raise InputError(f"{setting} is {quote(wanted)}; this machine offers {', '.join(usable)}.")
    return torch.device(wanted)


class Runner:
    """Runs one model on the best device, one caller at a time, and survives running out of memory.

    `move` puts the model's weights on a device. `cpu_tokens` is the batch budget on the CPU,
    where the default of one sequence at a time avoids all padding.
    """

    def __init__(
        self,
        move: Callable[[torch.device], object],
        device: str | None = None,
        *,
        reduced_precision: bool = True,
        cpu_tokens: int = 1,
    ) -> None:
        self.device = pick_device(device)
        self.reduced_precision = reduced_precision
        self.token_budget = cpu_tokens if self.device == CPU else GPU_TOKEN_BUDGET
        self._move, self._cpu_tokens = move, cpu_tokens
        self._lock = threading.RLock()
        self._fell_back = False
        try:
            move(self.device)
        except RuntimeError as error:
            self._fall_back(error)

    @property
    def description(self) -> str:
        """The device, in words for a page."""
        if self.device.type == "cuda":
            return f"the GPU ({torch.cuda.get_device_name(self.device)})"
        if self.device.type == "mps":
            return "the GPU (Apple MPS)"
        if self._fell_back:
            return "the CPU, because the GPU ran out of memory"
        if shutil.which("nvidia-smi") and not torch.cuda.is_available():
            return (
                "the CPU: an NVIDIA driver is present, but this torch cannot use it (see the docs)"
            )
        return "the CPU"

    def map(
        self,
        lengths: Sequence[int],
        run: Callable[[list[int]], Sequence[T]],
        progress: Progress = silent,
        *,
        thread_safe: bool = False,
    ) -> list[T]:
        """Call `run` on batches of item indices, longest first; return results in item order.

        If `run` is `thread_safe`, the CPU gives each core items of its own.
        """
        waiting = sorted(range(len(lengths)), key=lambda index: -lengths[index])
        results: dict[int, T] = {}
        cores = torch.get_num_threads()
        while len(results) < len(waiting):
            progress(len(results) / len(waiting), "Running the model")
            longest = max(1, lengths[waiting[len(results)]])
            with self._lock:
                done, size = len(results), max(1, self.token_budget // longest)
                unbatched_on_cpu = self.device == CPU and size == 1
                if thread_safe and unbatched_on_cpu and len(waiting) - done >= cores > 1:
                    batch = waiting[done : done + cores * max(1, TOKENS_A_CORE // longest)]
                    found = one_to_a_core(lambda index: run([index])[0], batch)
                    results.update(zip(batch, found, strict=True))
                    continue
                batch = waiting[done : done + size]
                try:
                    with torch.inference_mode(), self._precision():
                        results.update(zip(batch, run(batch), strict=True))
                except RuntimeError as error:
                    if len(batch) > 1 and _out_of_memory(error):
                        self.token_budget = len(batch) // 2 * longest
                    else:
                        self._fall_back(error)
        return [results[index] for index in range(len(lengths))]

    def _precision(self) -> AbstractContextManager[object]:
        if self.device.type != "cuda" or not self.reduced_precision:
            return nullcontext()
        # float16 keeps three more bits than bfloat16, so fewer near-tied picks flip.
        return torch.autocast("cuda", dtype=torch.float16)

    def _fall_back(self, error: RuntimeError) -> None:
        if self.device == CPU or not _out_of_memory(error):
            raise error
        self.device, self.token_budget, self._fell_back = CPU, self._cpu_tokens, True
        self._move(CPU)
        torch.cuda.empty_cache()


def _out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)
