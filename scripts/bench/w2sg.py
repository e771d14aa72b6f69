"""The weak-to-strong lab's speed and memory, each against a baseline in the same run."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from livepapers import w2sg
from livepapers.w2sg import wording
from livepapers.w2sg.examples import EXAMPLES
from livepapers.w2sg.features import Matrix
from livepapers.w2sg.figures.pool import ranking_chart
from livepapers.w2sg.study import LOWEST
from scripts.bench.measure import Row, peak_megabytes, seconds
from scripts.w2sg.literal import literal_score

WIDTHS = (384, 768)
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def run() -> Iterator[Row]:
    yield from _against_the_literal_formula()
    yield from _slider()
    yield from _mapped_files()
    yield from _embedding()


def _features(rows: int) -> list[Matrix]:
    """Power-law spectra over shared factors, like those of text models."""
    rng = np.random.default_rng(0)
    factors = rng.standard_normal((rows, 256)) / np.sqrt(np.arange(1, 257))
    return [
        (factors @ rng.standard_normal((256, d)) + rng.standard_normal((rows, d))).astype("float32")
        for d in WIDTHS
    ]


def _against_the_literal_formula() -> Iterator[Row]:
    weak, strong = _features(2000)
    ours = seconds(lambda: w2sg.score(weak, strong))
    start = time.perf_counter()
    expected = literal_score(weak, strong, w2sg.Settings())
    literal = time.perf_counter() - start
    yield Row(
        "The metric on 2,000 rows, 384 against 768 dimensions",
        f"{ours:.2f} s against {literal:.1f} s for the n × n formula: {literal / ours:.0f} times",
        "20 times",
        literal >= 20 * ours,
    )
    found = w2sg.score(weak, strong)
    worst = max(abs(getattr(found, name) - getattr(expected, name)) for name in wording.SYMBOLS)
    yield Row("Its largest difference from that formula", f"{worst:.0e}", "1e-08", worst <= 1e-8)


def _slider() -> Iterator[Row]:
    def move(study: w2sg.Study, settings: w2sg.Settings) -> None:
        ranking = w2sg.rank(study, settings)
        wording.answer(ranking), wording.trust(ranking), ranking.warnings, ranking_chart(ranking)

    for what, settings in (("the defaults", w2sg.Settings()), ("the lowest thresholds", LOWEST)):
        slowest = max(seconds(partial(move, w2sg.load_example(n), settings)) for n in EXAMPLES)
        yield Row(
            f"Re-ranking the pool, with intervals and figure, at {what} (slowest example)",
            f"{1000 * slowest:.0f} ms",
            "100 ms",
            slowest <= 0.1,
        )


def _mapped_files() -> Iterator[Row]:
    block, taken, peaks = _features(20_000), [], []
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{width}.npy") for width in WIDTHS]
        for copies in (1, 10):
            for path, rows in zip(paths, block, strict=True):
                shape = (copies * len(rows), rows.shape[1])
                out = np.lib.format.open_memmap(path, "w+", rows.dtype, shape)
                out.reshape(copies, *rows.shape)[:] = rows
                out.flush()
                del out
            start = time.perf_counter()
            peaks.append(peak_megabytes(lambda: _score_files(*paths)))
            taken.append(time.perf_counter() - start)
    yield Row(
        "200,000 rows against 20,000, memory-mapped",
        f"{taken[1]:.1f} s against {taken[0]:.2f} s: {taken[1] / taken[0]:.1f} times",
        "In proportion: 12 times at most",
        taken[1] <= 12 * taken[0],
    )
    yield Row(
        "Working memory for 20,000 and 200,000 rows",
        f"{peaks[0]:.0f} MB and {peaks[1]:.0f} MB",
        "1,000 MB",
        max(peaks) < 1000,
    )


def _score_files(weak: Path, strong: Path) -> None:
    w2sg.score(np.load(weak, mmap_mode="r"), np.load(strong, mmap_mode="r"))


def _embedding() -> Iterator[Row]:
    from sentence_transformers import SentenceTransformer

    from livepapers.hub import fetch_model
    from livepapers.w2sg.encoder import Encoder

    sentences, rng = w2sg.load_example().texts or (), np.random.default_rng(0)
    texts = [" ".join(rng.choice(sentences, count)) for count in rng.choice([1, 1, 2, 4, 8], 300)]
    fetch_model(EMBEDDING_MODEL)
    encoder = Encoder(EMBEDDING_MODEL)
    peer = SentenceTransformer(EMBEDDING_MODEL, device=str(encoder.runner.device))
    ours = seconds(lambda: encoder.encode(texts, peer.max_seq_length), repeats=2)
    theirs = seconds(lambda: peer.encode(texts), repeats=2)
    yield Row(
        f"Embedding 300 texts of mixed length with MiniLM on {encoder.runner.description}",
        f"{ours:.1f} s for all 7 layers, against {theirs:.1f} s for sentence-transformers' one",
        "At least as fast",
        ours <= theirs,
    )
    last = encoder.encode(texts[:50], peer.max_seq_length)[0][-1]
    cosine = float(np.min((last * peer.encode(texts[:50])).sum(1) / np.linalg.norm(last, axis=1)))
    yield Row("The lowest cosine with its embeddings", f"{cosine:.6f}", "0.999", cosine >= 0.999)
