"""A resumable TopK SAE trainer. Only the encoder's forward pass is dense; the rest is sparse.

It departs from the authors' code where that has quirks: decoder rows keep unit length, the loss is
on the standardised input, the auxiliary loss adds no bias, and only real residues are trained on.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional

from livepapers.devices import CPU
from livepapers.errors import InputError, check_range, check_seed
from livepapers.files import refusing_damage, write_atomically
from livepapers.kernels import linear, top_k
from livepapers.progress import Progress, portion, silent
from livepapers.proteins.checkpoints import (
    MAX_LATENTS,
    Checkpoint,
    checkpoint_bytes,
    read_checkpoint,
)
from livepapers.proteins.esm import Esm
from livepapers.proteins.lens import Lens
from livepapers.proteins.published import SHIPPED_MODEL
from livepapers.proteins.sae import Sae
from livepapers.proteins.sequences import clean_sequences
from livepapers.proteins.workfolder import cache_states, claim_folder, fingerprint

AUX_WEIGHT = 1 / 32  # the authors' value
DEAD_AFTER = 200_000  # residues of silence before the auxiliary loss starts to revive a latent
WARM_UP_STEPS = 50
DECAY_SHARE = 0.3
STEPS_PER_SAVE = 200


@dataclass(frozen=True)
class TrainingSettings:
    layer: int = 4
    latents: int = 4096
    k: int = 32
    steps: int = 6000
    batch: int = 2048
    learning_rate: float = 2e-3
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("latents", self.latents, 2, MAX_LATENTS, whole=True)
        check_range("k", self.k, 1, self.latents, whole=True)
        check_range("steps", self.steps, 1, 100_000_000, whole=True)
        check_range("batch", self.batch, 2, 65_536, whole=True)
        check_range("learning_rate", self.learning_rate, 1e-7, 1)
        check_seed(self.seed)


class Trainer:
    """The weights and optimiser state of one run."""

    def __init__(self, settings: TrainingSettings, mean: Tensor) -> None:
        generator = torch.Generator().manual_seed(settings.seed)
        decoder = torch.randn(settings.latents, len(mean), generator=generator).to(mean.device)
        decoder = functional.normalize(decoder, dim=1)
        self.settings = settings
        self.sae = Sae(0.5 * decoder, decoder, torch.zeros_like(decoder[:, 0]), mean, settings.k)
        self.silent_for = torch.zeros(settings.latents, dtype=torch.long, device=mean.device)
        self.steps_done = 0
        self.weights = [self.sae.encoder, self.sae.decoder, self.sae.b_enc, self.sae.b_pre]
        self.optimiser = torch.optim.Adam(self.weights, fused=True)

    def step(self, u: Tensor) -> float:
        """One update on standardised states. Returns the batch's explained variance."""
        gradients, error = self.gradients(u)
        decoder = self.sae.decoder
        along_rows = torch.linalg.vecdot(gradients[1], decoder)[:, None]
        gradients[1].addcmul_(along_rows, decoder, value=-1)  # rows may turn but not stretch
        for weight, gradient in zip(self.weights, gradients, strict=True):
            weight.grad = gradient
        left = 1 - self.steps_done / self.settings.steps
        self.steps_done += 1
        schedule = min(1, self.steps_done / WARM_UP_STEPS, left / DECAY_SHARE)
        self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * schedule
        self.optimiser.step()
        decoder /= decoder.norm(dim=1, keepdim=True)
        return 1 - float(error.square().sum() / (u - u.mean(0)).square().sum())

    def gradients(self, u: Tensor) -> tuple[list[Tensor], Tensor]:
        """Gradients of (|error|^2 + AUX_WEIGHT |aux error|^2) / (2 rows), and the error."""
        sae, k = self.sae, self.settings.k
        centred = u - sae.b_pre
        scores = linear(centred, sae.encoder, sae.b_enc)
        top, columns = top_k(scores, k)  # rows x k
        z = top.relu().requires_grad_()
        with torch.enable_grad():
            decoded = functional.embedding_bag(
                columns, sae.decoder, per_sample_weights=z, mode="sum"
            )
        error = decoded.detach() - centred
        d_out = error / len(u)
        d_z = torch.autograd.grad(decoded, z, d_out)[0] * (top > 0)

        # Group the rows x k entries by latent, so that each weight gradient is one weighted sum.
        latent, order = columns.flatten().int().sort(stable=True)
        starts = torch.searchsorted(latent, torch.arange(sae.latents, device=u.device).int())
        rows = order // k

        def sum_by_latent(weights: Tensor, vectors: Tensor) -> Tensor:
            ordered = weights.detach().flatten()[order]
            return functional.embedding_bag(
                rows, vectors, starts, per_sample_weights=ordered, mode="sum"
            )

        d_encoder, d_decoder = sum_by_latent(d_z, centred), sum_by_latent(z, d_out)
        d_b_enc = sum_by_latent(d_z, torch.ones_like(u[:, :1]))[:, 0]

        self.silent_for += len(u)
        self.silent_for[columns[top > 0]] = 0
        dead = (self.silent_for > DEAD_AFTER).nonzero()[:, 0]
        if len(dead):  # dead latents are asked to explain what the live ones missed
            z_dead = scores[:, dead].relu()
            if len(dead) > sae.width // 2:
                kept, where = z_dead.topk(sae.width // 2, dim=1, sorted=False)
                z_dead = torch.zeros_like(z_dead).scatter_(1, where, kept)
            d_aux = (z_dead @ sae.decoder[dead] + error) * (AUX_WEIGHT / len(u))
            d_dead = (d_aux @ sae.decoder[dead].T) * (z_dead > 0)
            d_encoder[dead] += d_dead.T @ centred
            d_decoder[dead] += z_dead.T @ d_aux
            d_b_enc[dead] += d_dead.sum(0)
        return [d_encoder, d_decoder, d_b_enc, d_out.sum(0) - d_b_enc @ sae.encoder], error

    def save(self, path: Path) -> None:
        state = {"silent_for": self.silent_for, "steps_done": torch.tensor(self.steps_done)}
        for index, weight in enumerate(self.weights):
            state[f"{index}.weight"] = weight
            state |= {f"{index}.{key}": v for key, v in self.optimiser.state[weight].items()}
        write_atomically(path, save(state))

    def restore(self, path: Path) -> None:
        state = load_file(path, device=str(self.silent_for.device))
        self.silent_for, self.steps_done = state["silent_for"].clone(), int(state["steps_done"])
        for index, weight in enumerate(self.weights):
            weight.copy_(state[f"{index}.weight"])
            moments = ("step", "exp_avg", "exp_avg_sq")
            self.optimiser.state[weight] = {key: state[f"{index}.{key}"].clone() for key in moments}


def train_lens(
    sequences: Sequence[str],
    work: str | Path,
    settings: TrainingSettings | None = None,
    *,
    model: str = SHIPPED_MODEL,
    progress: Progress = silent,
) -> Lens:
    """Train an SAE. Calling again with the same `work` folder resumes, to the same result."""
    settings, work = settings or TrainingSettings(), Path(work)
    sequences = clean_sequences(sequences)
    residues = sum(map(len, sequences))
    if residues < settings.batch:
        raise InputError(
            f"The proteins hold {residues:,} residues; training needs at least one batch of "
            f"{settings.batch:,}, and millions for a useful SAE."
        )
    esm = Esm(model, progress=portion(progress, 0, 0))
    esm.check_layer(settings.layer)
    claim_folder(work, {"proteins": fingerprint(sequences), "model": model, **asdict(settings)})
    states = cache_states(sequences, esm, settings.layer, work, portion(progress, 0, 0.5))

    def draw(step: int) -> Tensor:
        rows = np.random.default_rng([settings.seed, step]).integers(residues, size=settings.batch)
        return torch.from_numpy(states[np.sort(rows)]).to(esm.runner.device).float()

    trainer = Trainer(settings, draw(settings.steps).mean(0))
    checkpoint = work / "trainer.safetensors"
    if checkpoint.exists():
        damaged = f"{checkpoint} is damaged. Delete it to train again from the first step."
        with refusing_damage(damaged, SafetensorError):
            trainer.restore(checkpoint)
    for step in range(trainer.steps_done, settings.steps):
        explained = trainer.step(draw(step))
        if trainer.steps_done % STEPS_PER_SAVE == 0 or trainer.steps_done == settings.steps:
            trainer.save(checkpoint)
        share = trainer.steps_done / settings.steps
        progress(0.5 + share / 2, f"Training: explained variance {explained:.3f} on the batch")
    # Read back from its file's bytes, so that this lens and the saved one are the same.
    saved = checkpoint_bytes(Checkpoint(trainer.sae.to(CPU), model, settings.layer))
    return Lens(read_checkpoint(saved, "The trained SAE"), esm)
