"""The protein lab against stock transformers and dense autograd, and in the browser."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import torch
from transformers import EsmForMaskedLM

from livepapers import proteins
from livepapers.proteins.atlas.store import Atlas
from livepapers.proteins.esm import tokenize
from livepapers.proteins.lens import Lens
from livepapers.proteins.sae import standardise
from livepapers.proteins.training import Trainer
from scripts.bench.measure import Row, seconds
from scripts.bench.repaint import repaint_seconds
from scripts.chromium import Visitor, launch, serve

ATLAS_SIZES = (500, 5000)


def _dense_top_k(scores: torch.Tensor, k: int = 32) -> torch.Tensor:
    top = scores.topk(k)
    return torch.zeros_like(scores).scatter(1, top.indices, top.values.relu())


def _inference(lens: Lens, stock: Any, sequences: list[str]) -> Iterator[Row]:
    sae = lens.checkpoint.sae

    @torch.inference_mode()
    def baseline(sequence: str) -> torch.Tensor:
        x = stock(tokenize(sequence)[None], output_hidden_states=True).hidden_states[4][0, 1:-1]
        return _dense_top_k((standardise(x)[0] - sae.b_pre) @ sae.encoder.T + sae.b_enc)

    slow = seconds(lambda: [baseline(s) for s in sequences])
    fast = seconds(lambda: [lens.sparse_activations(s) for s in sequences])
    gaps = np.concatenate(
        [np.abs(lens.activations(s) - baseline(s).numpy()).max(1) for s in sequences]
    )
    same = float(np.mean(gaps < 1e-3))
    measured = (
        f"{slow / fast:.1f}× ({300 * len(sequences) / fast:,.0f} residues/s); {same:.2%} of "
        "residues agree to 0.001"
    )
    yield Row(
        "Sequence to latents, against the stock model with a dense SAE",
        measured,
        "1.3×",
        slow / fast >= 1.3 and same > 0.999,
    )

    mutation = f"{sequences[0][9]}10W"
    for what, work in (
        (
            "A mutation, 300 residues",
            lambda: proteins.compare_variant(lens, sequences[0], mutation),
        ),
        (
            "One steering strength with its control, 300 residues",
            lambda: proteins.steer(lens, sequences[0], 7, [5.0], everywhere=True),
        ),
    ):
        taken = seconds(work)
        yield Row(what, f"{taken * 1000:.0f} ms", "1 s", taken <= 1)


def _training_step() -> Row:
    settings, u = proteins.TrainingSettings(), torch.randn(2048, 320)
    trainer = Trainer(settings, u.mean(0))
    encoder, decoder, b_enc, b_pre = weights = [w.clone().requires_grad_() for w in trainer.weights]
    optimiser = torch.optim.Adam(weights, fused=True)

    def dense() -> None:
        optimiser.zero_grad()
        z = _dense_top_k((u - b_pre) @ encoder.T + b_enc)
        (z @ decoder + b_pre - u).square().mean().backward()
        optimiser.step()

    slow, fast = seconds(dense, 15), seconds(lambda: trainer.step(u), 15)
    measured = f"{slow / fast:.1f}× ({len(u) / fast:,.0f} residues/s)"
    return Row("A training step, against dense autograd", measured, "2×", slow / fast >= 2)


def _build_atlas(sequences: list[str]) -> tuple[float, float]:
    """Seconds and peak megabytes of the whole command, start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.fasta").write_text(
            "".join(f">{n}\n{s}\n" for n, s in enumerate(sequences))
        )
        command = [
            sys.executable,
            "-m",
            "livepapers",
            "proteins",
            "atlas",
            "in.fasta",
            "--out",
            "out",
        ]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        if process.returncode:
            raise RuntimeError("The atlas command failed.")
        return time.perf_counter() - start, peak / 1e6


def _atlas_building(lens: Lens, stock: Any, atlas: Atlas) -> Iterator[Row]:
    everything = atlas.proteins["sequence"]
    corpus = everything[everything.str.len() <= 350].sample(ATLAS_SIZES[1], random_state=0).tolist()
    (_, small), (taken, large) = (_build_atlas(corpus[:size]) for size in ATLAS_SIZES)
    sample = corpus[:60]
    stock.esm.encoder.layer = stock.esm.encoder.layer[:4]
    with torch.inference_mode():
        bare = seconds(lambda: [stock.esm(tokenize(s)[None]) for s in sample], 3)
    ours = seconds(lambda: lens.esm.hidden(sample, 4), 3)
    rate = sum(map(len, corpus)) / taken
    share, of_ours = (rate * time_taken / sum(map(len, sample)) for time_taken in (bare, ours))
    measured = f"{share:.0%} ({rate:,.0f} residues/s); {of_ours:.0%} of our own faster forward pass"
    yield Row(
        "Atlas of 5,000 proteins, against the stock model stopped at layer 4",
        measured,
        "80%",
        share >= 0.8,
    )
    yield Row(
        "Its peak memory, against 500 proteins",
        f"{large / small:.2f}× ({large:.0f} MB)",
        "1.3×",
        large / small <= 1.3,
    )


def _in_the_browser(sequences: list[str]) -> Iterator[Row]:
    with serve() as server, launch() as browser:
        visitor = Visitor(browser, server.url)
        page = visitor.open("/proteins?prot_source=paste")

        def enter(selector: str, text: object, keys: str) -> float:
            page.locator(selector).fill(str(text))
            return repaint_seconds(visitor, lambda: page.locator(selector).press(keys))

        def median(times: list[float]) -> float:
            return statistics.median(times[1:])  # the first warms up

        latent_box = ".st-key-prot_latent input"
        drawn = median([enter("textarea", text, "Control+Enter") for text in sequences])
        other = median([enter(latent_box, latent, "Enter") for latent in range(100, 108)])
        visitor.click("Latent", "tab")
        entry = median([enter(latent_box, latent, "Enter") for latent in range(200, 208)])
        for what, taken, target in (
            ("A new 300-residue protein", drawn, 1),
            ("Another latent of it", other, 0.5),
            ("An atlas entry", entry, 1),
        ):
            yield Row(
                f"{what}, drawn in Chromium", f"{taken:.2f} s", f"{target} s", taken <= target
            )

        for view in ("Probes", "Mutations", "Steering", "Claims", "Protein"):
            visitor.click(view, "tab")
        page.locator("textarea").fill("".join(sequences * 20)[:40_000])
        page.locator("textarea").press("Control+Enter")
        page.get_by_text("overlapping windows").wait_for()
        memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
        yield Row(
            "Server memory after every view and a 40,000-residue protein",
            f"{memory:.0f} MB",
            "1,500 MB",
            memory < 1500,
        )


def run() -> Iterator[Row]:
    lens, atlas = proteins.load_lens(device="cpu"), proteins.load_atlas()
    stock = EsmForMaskedLM.from_pretrained(lens.model).eval()
    chains = atlas.proteins.loc[atlas.proteins["has_structure"], "sequence"]
    sequences = [text[:300] for text in chains[chains.str.len().between(300, 320)].head(8)]
    yield from _inference(lens, stock, sequences)
    yield _training_step()
    yield from _in_the_browser(sequences)
    yield from _atlas_building(lens, stock, atlas)
