"""`livepapers proteins train` and `livepapers proteins atlas`."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from livepapers.progress import Progress
from livepapers.proteins.atlas.build import build_atlas
from livepapers.proteins.lens import load_lens
from livepapers.proteins.published import SHIPPED_MODEL
from livepapers.proteins.sequences import Record, read_sequences
from livepapers.proteins.training import TrainingSettings, train_lens

_SETTING_HELP = {
    "layer": "the ESM-2 block whose output is read, from 1",
    "latents": "how many latents to learn",
    "k": "latents active at each residue",
    "steps": "training steps",
    "batch": "residues a step",
    "learning_rate": "Adam's peak learning rate",
    "seed": "fixes the start and the batches",
}
_RESUME = "Work is kept in OUT.work: run the same command again to resume."


def add_commands(commands: Any) -> None:
    train = commands.add_parser("train", help="train an SAE on your proteins", epilog=_RESUME)
    atlas = commands.add_parser(
        "atlas", help="describe every latent over your proteins", epilog=_RESUME
    )
    for parser, example in ((train, "mine.safetensors"), (atlas, "mine.atlas")):
        parser.add_argument("fasta", type=Path, help="proteins, gzipped or not")
        parser.add_argument(
            "--out", type=Path, required=True, help=f"the file to write, such as {example}"
        )

    train.add_argument(
        "--model", default=SHIPPED_MODEL, help="hub name or folder (default: %(default)s)"
    )
    for setting in fields(TrainingSettings):
        train.add_argument(
            f"--{setting.name.replace('_', '-')}",
            type=type(setting.default),
            default=setting.default,
            help=f"{_SETTING_HELP[setting.name]} (default: %(default)s)",
        )
    train.set_defaults(run=_train)

    atlas.add_argument(
        "--sae", help="a file, or owner/repository/file on the hub (default: the shipped SAE)"
    )
    atlas.add_argument(
        "--annotations", type=Path, help="a table of id, concept and optionally start, end"
    )
    atlas.add_argument("--model", help="the ESM-2 model, if the SAE's file does not say")
    atlas.add_argument("--layer", type=int, help="the layer, if the SAE's file does not say")
    atlas.add_argument(
        "--k", type=int, help="latents active at each residue, if not the file's own"
    )
    atlas.add_argument(
        "--sparsity", choices=("topk", "batch_topk"), help="for InterPLM files that could be either"
    )
    atlas.add_argument("--scheduler", metavar="ADDRESS", help="run the model on this Dask cluster")
    atlas.set_defaults(run=_atlas)


def _read(path: Path) -> list[Record]:
    records = read_sequences(path)
    notices = [notice for record in records for notice in record.notices]
    for notice in notices[:5]:
        print(notice)
    more = f", with {len(notices) - 5:,} more notices like those" if len(notices) > 5 else ""
    print(
        f"Read {len(records):,} proteins of {sum(len(r.sequence) for r in records):,} "
        f"residues{more}."
    )
    return records


def _train(options: argparse.Namespace, progress: Progress) -> None:
    settings = TrainingSettings(**{name: getattr(options, name) for name in _SETTING_HELP})
    sequences = [record.sequence for record in _read(options.fasta)]
    lens = train_lens(
        sequences, f"{options.out}.work", settings, model=options.model, progress=progress
    )
    lens.save(options.out)
    sample = sequences[:: max(1, len(sequences) // 20)]
    explained = lens.explained_variance(sample)
    print(
        f"Explained variance {explained:.3f} on {len(sample)} of the training proteins (not held "
        "out)."
    )
    _finish(options.out)


def _atlas(options: argparse.Namespace, progress: Progress) -> None:
    records = _read(options.fasta)
    overrides = {name: getattr(options, name) for name in ("model", "layer", "k", "sparsity")}
    lens = load_lens(options.sae, **overrides, progress=progress)
    atlas = build_atlas(
        records,
        lens,
        options.out,
        annotations=options.annotations,
        scheduler=options.scheduler,
        progress=progress,
    )
    print(f"Labelled {(atlas.latents['grade'] != '').sum():,} of {lens.latents:,} latents.")
    _finish(options.out)


def _finish(path: Path) -> None:
    print(
        f"Wrote {path}. Open it in the protein lab, under Sparse autoencoder. {path}.work can be "
        "deleted."
    )
