"""The model's share of an atlas: activations of a few proteins at a time, each in its own file."""

import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse

from livepapers.errors import InputError
from livepapers.files import write_atomically
from livepapers.progress import Progress
from livepapers.proteins.atlas.entries import Entry
from livepapers.proteins.checkpoints import Checkpoint
from livepapers.proteins.esm import Esm
from livepapers.proteins.lens import Lens
from livepapers.proteins.workfolder import claim_folder, fingerprint

SHARD_RESIDUES = 40_000  # bounds the memory of every later step
CLUSTER_QUEUE = 256  # shards handed to a cluster at a time


class Shards:
    """Iterating yields each shard's entries and their residues x latents activations."""

    def __init__(self, entries: Sequence[Entry], lens: Lens, work: Path) -> None:
        recipe = {"sae": lens.checkpoint.sae.fingerprint, "model": lens.model, "layer": lens.layer}
        proteins = fingerprint(entry.sequence for entry in entries)
        claim_folder(work, {**recipe, "proteins": proteins, "shard": SHARD_RESIDUES})
        self._lens = lens
        self._plan: dict[Path, list[Entry]] = {}
        residues = 0
        for entry in entries:
            self._plan.setdefault(work / f"{residues // SHARD_RESIDUES:06}.npz", []).append(entry)
            residues += len(entry.sequence)

    def __len__(self) -> int:
        return len(self._plan)

    def __iter__(self) -> Iterator[tuple[list[Entry], sparse.csr_array]]:
        for path, entries in self._plan.items():
            with np.load(path) as stored:
                parts = stored["values"].astype(np.float32), stored["latents"].astype(np.int32)
                starts = stored["starts"]
            yield entries, sparse.csr_array((*parts, starts), (len(starts) - 1, self._lens.latents))

    def compute(self, progress: Progress, scheduler: str | None = None) -> None:
        """Write every shard that is missing or damaged, here or on a Dask cluster."""
        missing = {
            path: [entry.sequence for entry in entries]
            for path, entries in self._plan.items()
            if not _is_whole(path)
        }
        results = (
            _on_cluster(missing, self._lens.checkpoint, scheduler)
            if scheduler and missing
            else ((path, _encode(self._lens, sequences)) for path, sequences in missing.items())
        )
        for done, (path, content) in enumerate(results, len(self) - len(missing) + 1):
            write_atomically(path, content)
            progress(done / len(self), f"Running the model: shard {done} of {len(self)}")


def _is_whole(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (OSError, zipfile.BadZipFile):
        return False


def _encode(lens: Lens, sequences: Sequence[str]) -> bytes:
    z = sparse.vstack(lens.encode(sequences), format="csr")
    z.data = z.data.clip(max=np.finfo(np.float16).max).astype(np.float16).astype(np.float32)
    z.eliminate_zeros()
    buffer = io.BytesIO()
    np.savez(
        buffer,
        values=z.data.astype(np.float16),
        latents=z.indices.astype(np.uint16),
        starts=z.indptr,
    )
    return buffer.getvalue()


_worker_model = lru_cache(maxsize=1)(Esm)


def _encode_on_worker(checkpoints: list[Checkpoint], sequences: Sequence[str]) -> bytes:
    return _encode(Lens(checkpoints[0], _worker_model(checkpoints[0].model)), sequences)


def _on_cluster(
    shards: Mapping[Path, Sequence[str]], checkpoint: Checkpoint, scheduler: str
) -> Iterator[tuple[Path, bytes]]:
    """Results come back as bytes, so workers need the model but no shared disk."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask: pip install ".[cluster]" in the checkout.'
        ) from error
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from error
    with client:
        # A task, not scattered data: the scheduler can remake it when a worker is lost.
        shared = client.submit(list, (checkpoint,), pure=False)
        waiting, paths, running = iter(shards.items()), {}, as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for path, sequences in islice(waiting, count):
                future = client.submit(_encode_on_worker, shared, sequences, pure=False)
                paths[future.key] = path
                running.add(future)

        submit(CLUSTER_QUEUE)
        for future in running:
            yield paths.pop(future.key), future.result()
            submit(1)
