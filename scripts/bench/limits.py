"""Every documented limit on the size of an input, exceeded through the library and timed.

Inputs are built, and models loaded, before the clock starts. Each case names words that its message
must hold, so that a refusal for some other reason does not count.
"""

import gzip
import io
import os
import socket
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import openpyxl
import pandas as pd

from livepapers import InputError, jobfit, parity, performative, proteins, w2sg
from livepapers.catalogue import lab
from livepapers.proteins import alignment, protein, services, structures
from livepapers.tables import read_table
from livepapers.w2sg import embedding, examples, pool
from scripts.bench.measure import Row

ALLOWED_SECONDS = 2


class Case(NamedTuple):
    limit: str
    message: str
    exceed: Callable[[], object]


def _csv(header: str, row: str, count: int) -> bytes:
    """`row` may hold `{n}`, the row's number."""
    return "\n".join([header, *(row.format(n=n) for n in range(count))]).encode()


def _zip(member: str, pieces: Iterable[bytes], others: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in others.keys() - {member}:
            archive.writestr(name, others[name])
        with archive.open(member, "w") as file:
            file.writelines(pieces)
    return stream.getvalue()


def _workbook(rows: int, last_column: str) -> bytes:
    """A full sheet, as XML, since openpyxl takes a minute to write five million cells."""
    openpyxl.Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    start = (
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f'<dimension ref="A1:{last_column}{rows}"/><sheetData>'
    )
    width = openpyxl.utils.column_index_from_string(last_column)
    row = b"<row>" + b"<c><v>1</v></c>" * width + b"</row>"
    pieces = [start.encode(), *[row] * rows, b"</sheetData></worksheet>"]
    return _zip("xl/worksheets/sheet1.xml", pieces, parts)


def _tables() -> Iterator[Case]:
    yield Case("CSV rows", "1,000,000", partial(read_table, _csv("a,b", "{n},0.5", 1_000_001)))
    parquet = pd.DataFrame({"a": np.arange(1_000_001)}).to_parquet()
    yield Case("Parquet rows", "1,000,000", partial(read_table, parquet))
    wide = _csv(",".join(f"c{n}" for n in range(20_001)), ",".join(["0.5"] * 20_001), 100)
    yield Case("columns", "20,000", partial(read_table, wide))
    yield Case("workbook cells", "5,000,000", partial(read_table, _workbook(50_002, "CV")))
    megabytes = [b"0.5\n" * 250_000] * 1001
    yield Case("unpacked zip", "1 GB", partial(read_table, _zip("sheet.xml", megabytes, {})))
    with gzip.open(packed := io.BytesIO(), "wb", compresslevel=1) as file:
        file.writelines(megabytes)
    yield Case("unpacked gzip", "1 GB", partial(read_table, packed.getvalue()))


def _jobfit() -> Iterator[Case]:
    for limit, message, row, count in (
        ("skills", "1,000", "Role,Task,Skill {n},0.5", 1001),
        ("tasks", "5,000", "Role,Task {n},Skill,0.5", 5001),
        ("name length", "1,000", f"Role,Task,{'x' * 1001},0.5", 1),
        ("roles", "200", "Role {n},Task,Skill,0.5", 201),
        ("rows of roles", "50,000", "Role,Task {n},Skill,0.5", 50_001),
    ):
        roles = _csv("role,task,skill,level", row, count)
        yield Case(limit, message, partial(jobfit.read_roles, roles))
    roster = _csv("role,headcount,ability", "Lawyers,{n},low", 5001)
    yield Case("roster rows", "5,000", partial(jobfit.read_roster, roster))
    records = _csv("difficulty,score", "0.5,0.5", 50_001)
    yield Case("records", "50,000", partial(jobfit.read_records, records))
    yield Case("scenario file", "20 MB", partial(jobfit.load_scenario, b" " * 20_000_001))
    profile = jobfit.Linear(a=0.6, noise=jobfit.Uniform(0.3))
    job, worker = jobfit.Job([[0.2, 0.7]], [[0]]), jobfit.Worker(profile, profile)
    yield Case("map size", "400", partial(jobfit.success_map, job, worker, 0.2, size=401))


def _parity() -> Iterator[Case]:
    yield Case("string length", "64", partial(parity.Settings, max_length=65))
    yield Case("steps", "1,000,000", partial(parity.Settings, steps=1_000_001))
    long = _csv("string,label\nb,0", f"{'a' * 65},1", 1)
    yield Case("string length in a table", "64", partial(parity.read_strings, long))
    table = _csv("string,label", "{n:b},1", 50_001)
    yield Case("table rows", "50,000", partial(parity.read_strings, table))
    yield Case("pattern length", "200", partial(parity.Regex, "a" * 201))
    yield Case("pattern letters", "128", partial(parity.Regex, "((a{60}){60}){60}"))
    yield Case("pattern depth", "30", partial(parity.Regex, "(" * 31 + "a" + ")" * 31))
    grid = partial(parity.sweep, parity.Settings(), range(1, 42), range(61))
    yield Case("sweep runs", "2,500", grid)
    heavy = parity.Settings(max_length=64, steps=42_386)
    yield Case("sweep work", "42,385", partial(parity.sweep, heavy))


def _performative() -> Iterator[Case]:
    counts = "period,prediction,trials,successes"
    for limit, message, log in (
        ("log rows", "1,000,000", _csv("prediction,outcome", "0.{n},1", 1_000_001)),
        ("periods", "20,000", _csv(counts, "{n},0.{n},40,20", 20_001)),
        ("periods in the longest log", "20,000", _csv(counts, "{n},0.{n},40,20", 1_000_000)),
        ("trials", "10,000,000,000", _csv(counts, "{n},0.{n},10000000001,20", 30)),
    ):
        yield Case(limit, message, partial(performative.read_log, log))
    world = performative.Scenario()
    yield Case("horizon", "10,000", partial(performative.Scenario, horizon=10_001))
    yield Case("sample size", "10,000", partial(performative.compare_estimators, world, 10_001))
    yield Case("rounds", "2,000", partial(performative.learn, world, rounds=2001))
    yield Case("runs", "200", partial(performative.learn, world, runs=201))


def _w2sg() -> Iterator[Case]:
    square = np.broadcast_to(np.arange(8193, dtype=np.float32)[:, None], (8193, 8193))
    narrow = np.random.default_rng(0).standard_normal((8193, 64))
    yield Case("rows and features", "8,192", partial(w2sg.score, narrow, square))
    yield Case("rows and features in a pool", "8,192", partial(w2sg.compare, {"a": square}, narrow))
    many = {str(n): narrow for n in range(201)}
    yield Case("supervisors", "200", partial(w2sg.compare, many, narrow))
    arrays = _zip("weak.npy", [bytes(1_000_000)] * 1001, {})
    yield Case("unpacked embeddings", "1 GB", partial(w2sg.read_embeddings, arrays))
    model, texts = examples.STRONG_MODEL, ["a text"] * 250_000
    choice = pool.ModelChoice.parse(f"{model}:last")
    yield Case("weak models", "20", partial(pool.embed_pool, texts[:99], choice, [choice] * 21))
    yield Case("tokens", "8,192", partial(w2sg.embed, texts[:99], model, max_tokens=8193))
    encoder = embedding.load_encoder(model)
    yield Case("embeddings", "8 GB", partial(w2sg.embed, texts, model, load=lambda *_: encoder))


def _proteins() -> Iterator[Case]:
    import safetensors.torch
    import torch

    short, long = "MKTAYIAKQR", "MKTAYIAKQR" * 4000 + "M"
    yield Case("residues", "40,000", partial(proteins.read_sequences, long.encode()))
    chain = structures.chain_from_backbone("A", long, np.zeros((len(long), 4, 3))).to_pdb()
    yield Case("residues in a chain", "40,000", partial(proteins.read_structure, chain.encode()))
    corpus = f">a\n{short * 15}\n".encode()
    yield Case("records", "1,000,000", partial(proteins.read_sequences, corpus * 1_000_001))
    upload = partial(protein.from_file, corpus * 20_001, "upload.fasta")
    yield Case("records in the browser", "20,000", upload)
    for limit, message, count in (("probe rows", "20,000", 20_001), ("classes", "50", 20_000)):
        table = _csv("sequence,label", f"{short * 30},class {{n}}", count)
        yield Case(limit, message, partial(proteins.read_labelled, table))
    pair = partial(alignment.match_positions, "W" * 10_000, long[:10_001])
    yield Case("alignment", "100,000,000", pair)
    lens = proteins.load_lens()
    yield Case("steering targets", "50", partial(proteins.steer, lens, short, 0, [1.0] * 51))
    shapes = {"w_enc": (320, 65_537), "w_dec": (65_537, 320), "b_enc": (65_537,), "b_pre": (320,)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sae_l4.safetensors")
        safetensors.torch.save_file({key: torch.ones(size) for key, size in shapes.items()}, path)
        yield Case("latents", "65,536", partial(proteins.load_lens, path))
    with socket.socket() as closed:  # should this limit fail, nothing goes to the real service
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with patch.dict(os.environ, LIVEPAPERS_ESMFOLD_URL=address):
            yield Case("residues to fold", "400", partial(services.fold, long[:401]))


def _row(title: str, cases: Iterable[Case]) -> Row:
    taken, faults = {}, []
    for case in cases:
        start = time.perf_counter()
        try:
            case.exceed()
            faults.append(f"{case.limit} was accepted")
        except InputError as error:
            if case.message not in str(error):
                faults.append(f"{case.limit} gave “{error}”")
        taken[case.limit] = time.perf_counter() - start
    slowest = max(taken, key=taken.__getitem__)
    late = [limit for limit, seconds in taken.items() if seconds > ALLOWED_SECONDS]
    faults += [f"{limit} took {taken[limit]:.1f} s" for limit in late if limit != slowest]
    return Row(
        f"{title}: slowest refusal of {len(taken)} oversized inputs",
        "; ".join([f"{taken[slowest]:.2f} s ({slowest})", *faults]),
        f"{ALLOWED_SECONDS} s",
        not late and not faults,
    )


def run() -> Iterator[Row]:
    yield _row("Tables and uploads", _tables())
    for package, cases in {
        "jobfit": _jobfit,
        "parity": _parity,
        "performative": _performative,
        "w2sg": _w2sg,
        "proteins": _proteins,
    }.items():
        yield _row(lab(package).title, cases())
