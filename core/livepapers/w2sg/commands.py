"""`livepapers w2sg rank`: the page's ranking, for files too big to upload."""

import argparse
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any, TextIO

from livepapers import files
from livepapers.errors import InputError
from livepapers.progress import Progress, portion
from livepapers.tables import read_table
from livepapers.text import csv_bytes
from livepapers.w2sg import readers, wording
from livepapers.w2sg.labels import Labels
from livepapers.w2sg.metric import Settings
from livepapers.w2sg.pool import ModelChoice, Pool, embed_pool
from livepapers.w2sg.ranking import METRICS, PREDICTORS, Ranking, rank

_SHOWN = ["rank", "supervisor", *METRICS, "dimension", "student_error", "recovered", "caution"]


def add_commands(commands: Any) -> None:
    parser = commands.add_parser(
        "rank",
        help="rank weak supervisors for a strong model",
        description="Rank weak supervisors for a strong model, without labels. Give embedding "
        "files (.npy, .npz, .safetensors, Parquet, CSV), or --texts and Hugging Face models "
        "written as owner/model or owner/model:0,2-4,last.",
    )
    add = parser.add_argument
    add("--strong", required=True, help="the strong model's file, FILE:ARRAY, or its model name")
    add("--weak", required=True, nargs="+", action="extend", help="the weak files or models")
    add("--texts", type=Path, help="a table of texts to embed")
    add("--text-column", help="its column of texts (default: text)")
    add("--max-tokens", type=int, default=128, help="where texts are cut (default: 128)")
    add("--labels", type=Path, help="a table or .npy of labels, to check by training")
    add("--label-column", help="the column of labels in --labels, or else in --texts")
    add("--by", choices=list(METRICS), default="m1", help="the metric to rank by (default: m1)")
    for field in fields(Settings):
        kind, side = field.name.split("_")
        meaning = f"the {side} {'threshold' if kind == 'alpha' else 'ridge'} (default: %(default)s)"
        add(f"--{kind}-{side}", type=float, default=field.default, help=meaning)
    add("--seed", type=int, default=0, help="for the splits (default: 0)")
    add("--out", type=Path, help="write the whole ranking to this CSV file")
    add("--save-embeddings", type=Path, help="write the embeddings to this .npz file")
    parser.set_defaults(run=_rank)


def _rank(options: argparse.Namespace, progress: Progress) -> None:
    settings = Settings(**{field.name: getattr(options, field.name) for field in fields(Settings)})
    _check_outputs(options)
    labels = None
    if source := options.labels or (options.label_column and options.texts):
        labels = readers.read_labels(source, options.label_column)
    elif options.label_column:
        raise InputError("--label-column needs --labels or --texts.")
    if options.texts:
        pool = _embed(options, labels, portion(progress, 0, 0.8))
        progress = portion(progress, 0.8, 1)
    else:
        pool = _read(options.strong, options.weak)
    if options.save_embeddings:
        with files.atomic_path(options.save_embeddings) as scratch, scratch.open("wb") as stream:
            pool.write(stream)
    study = pool.compare(labels, None, progress, settings, options.seed)
    ranking = rank(study, settings, options.by)
    if options.out:
        files.write_atomically(options.out, csv_bytes(ranking.table))
    _print(ranking)


def _check_outputs(options: argparse.Namespace) -> None:
    given = [options.strong, *options.weak, options.texts, options.labels]
    inputs = {_split(str(source))[0].resolve() for source in given if source}
    for output in filter(None, (options.out, options.save_embeddings)):
        if output.is_dir() or output.resolve() in inputs:
            raise InputError(f"{output} is a folder or one of the inputs; choose another name.")


def _embed(options: argparse.Namespace, labels: Labels | None, progress: Progress) -> Pool:
    table = read_table(options.texts)
    only = table.columns[0] if len(table.columns) == 1 else None
    column = options.text_column or only or table.column(*readers.TEXT_HEADERS)
    if labels is None or labels.name != table.name:  # or else the labels bring these along
        for notice in table.notices:
            _say(f"Note: {table.name}: {notice}", sys.stderr)
    return embed_pool(
        readers.texts_from_table(table, column),
        ModelChoice.parse(options.strong),
        [ModelChoice.parse(model) for model in options.weak],
        labels=labels,
        max_tokens=options.max_tokens,
        progress=progress,
    )


def _split(argument: str) -> tuple[Path, str]:
    """A file, and the array that is named after its colon."""
    file, colon, key = argument.rpartition(":")
    if colon and not Path(argument).exists() and Path(file).is_file():
        return Path(file), key
    return Path(argument), ""


def _read(strong: str, weak: list[str]) -> Pool:
    wanted = [_split(argument) for argument in (strong, *weak)]
    paths = list(dict.fromkeys(path for path, _ in wanted))
    names = readers.distinct_names(paths)
    read = {p: readers.read_embedding_file(p, name) for p, name in zip(paths, names, strict=True)}
    chosen = []
    for path, key in wanted:
        matrices = read[path].matrices
        if key and len(matrices) > 1:
            if (title := f"{read[path].name}: {key}") not in matrices:
                raise InputError(f"{path} has no array {key!r}. It holds {'; '.join(matrices)}.")
            matrices = {title: matrices[title]}
        chosen.append(matrices)
    strong_name = readers.likely_strong(chosen[0])
    if len(chosen[0]) > 1 and "strong" not in strong_name.rsplit(": ")[-1].lower():
        raise InputError(f"{strong} holds several arrays. Name the strong one as {strong}:ARRAY.")
    found = {name: matrix for matrices in chosen[1:] for name, matrix in matrices.items()}
    notices = tuple(notice for file in read.values() for notice in file.notices)
    return Pool(found | {strong_name: chosen[0][strong_name]}, strong_name, notices)


def _print(ranking: Ranking) -> None:
    table = ranking.table.filter(_SHOWN)
    _say(table.to_string(index=False, float_format="{:.4f}".format, na_rep="undefined"), sys.stdout)
    _say(f"\n{wording.answer(ranking)} {' '.join(wording.trust(ranking))}", sys.stdout)
    if ranking.correlations:
        _say("\nRank correlation with the student's error:", sys.stdout)
    for name, correlation in ranking.correlations.items():
        _say(f"  {PREDICTORS[name]}: {correlation}", sys.stdout)
    for kind, lines in (("Warning", ranking.warnings), ("Note", ranking.study.notices)):
        for line in lines:
            _say(f"{kind}: {line}", sys.stderr)


def _say(text: str, stream: TextIO) -> None:
    """Print, whatever characters the terminal lacks."""
    encoding = stream.encoding or "utf-8"
    plain = text.translate(str.maketrans("₁₂", "12"))
    print(plain.encode(encoding, "backslashreplace").decode(encoding), file=stream)
