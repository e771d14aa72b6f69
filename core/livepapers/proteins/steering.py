"""Steering: clamp one latent, finish the forward pass, and read the sequence that comes out.

The edit is added to the model's own state, as (target - z) times the latent's direction, so the
SAE's reconstruction error never enters, and clamping to the present value changes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike, NDArray
from torch.nn import functional

from livepapers.errors import InputError, check_range
from livepapers.progress import Progress, portion, silent
from livepapers.proteins.esm import STANDARD_TOKENS, TOKEN_LETTERS, tokenize
from livepapers.proteins.lens import Lens
from livepapers.proteins.ranking import track_of
from livepapers.proteins.sequences import clean_sequence
from livepapers.proteins.windows import Window, plan_windows

MAX_TARGETS = 50


@dataclass(frozen=True, eq=False)
class Steering:
    """One sequence a target. A control gets a push of the same size along a random latent."""

    latent: int
    control_latent: int
    clamped: NDArray[np.bool_]
    unsteered: str
    steered: tuple[str, ...]
    control: tuple[str, ...]
    largest_logit_change: tuple[float, ...]

    def changed(self) -> pd.DataFrame:
        """For each target, the share of all residues that differ from the unsteered output."""

        def share(text: str) -> float:
            return sum(map(str.__ne__, text, self.unsteered)) / len(text)

        return pd.DataFrame(
            {"steered": map(share, self.steered), "control": map(share, self.control)}
        )


def steer(
    lens: Lens,
    sequence: str,
    latent: int,
    targets: Sequence[ArrayLike],
    *,
    everywhere: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Steering:
    """Clamp `latent` to each target (a value, or one a residue) where it fires, or everywhere."""
    sequence = clean_sequence(sequence)[0]
    check_range("The latent", latent, 0, lens.latents - 1, whole=True)
    check_range("The number of targets", len(targets), 1, MAX_TARGETS, whole=True)
    values = [np.asarray(target, np.float32) for target in targets]
    if any(v.shape not in ((), (len(sequence),)) or not np.isfinite(v).all() for v in values):
        raise InputError(
            f"Each target must be a finite number, or {len(sequence):,} of them: one a residue."
        )
    wanted = np.stack([np.broadcast_to(value, len(sequence)) for value in values])
    others = np.flatnonzero(lens.checkpoint.sae.decoder.norm(dim=1).numpy() > 0)
    control = int(np.random.default_rng(seed).choice(others[others != latent]))

    windows, parts = plan_windows(len(sequence)), []
    for number, window in enumerate(windows):
        report = portion(progress, number / len(windows), (number + 1) / len(windows))
        parts.append(
            _steer_window(lens, sequence, window, (latent, control), wanted, everywhere, report)
        )
    clamped, tokens, changes = zip(*parts, strict=True)
    texts = ["".join(TOKEN_LETTERS[token] for token in row) for row in np.hstack(tokens)]
    largest = tuple(np.max(changes, axis=0)[1::2].tolist())
    return Steering(
        latent,
        control,
        np.concatenate(clamped),
        texts[0],
        tuple(texts[1::2]),
        tuple(texts[2::2]),
        largest,
    )


def _steer_window(
    lens: Lens,
    sequence: str,
    window: Window,
    latents: tuple[int, int],
    wanted: NDArray[np.float32],
    everywhere: bool,
    progress: Progress,
) -> tuple[NDArray[np.bool_], NDArray[np.int64], list[float]]:
    """The clamped residues, and each run's output: unsteered, then steered and control in turn."""

    def run(_: list[int]) -> list[tuple[NDArray[np.bool_], NDArray[np.int64], list[float]]]:
        sae = lens.placed_sae()
        states = lens.esm.states(tokenize(sequence[window.read])[None], lens.layer)
        x = states[0, 1:-1].float()
        present = track_of(sae.encode(x), latents[0])
        clamped = (present > 0) | everywhere
        own, other = sae.directions()[list(latents)]
        directions = own, other * own.norm() / other.norm()

        def finish(push: torch.Tensor) -> torch.Tensor:
            edited = states + functional.pad(push, (0, 0, 1, 1))  # the end tokens are left alone
            return lens.esm.logits(edited, lens.layer)[0, 1:-1][window.kept, STANDARD_TOKENS]

        logits = [finish(torch.zeros_like(x))]
        for done, target in enumerate(wanted[:, window.read]):
            progress(done / len(wanted), "Steering")
            step = torch.from_numpy((target - present) * clamped).to(x.device)[:, None]
            logits += [finish(step * sae.scale(x)[2] * direction) for direction in directions]
        changes = [float((one - logits[0]).abs().max()) for one in logits]
        return [(clamped[window.kept], torch.stack(logits).argmax(-1).cpu().numpy(), changes)]

    return lens.esm.runner.map([len(sequence[window.read])], run)[0]
