import gzip
import subprocess
import sys
import time

import pytest
import torch

from livepapers import InputError, cli, proteins
from livepapers.progress import Cancelled
from livepapers.proteins import training, workfolder

SMALL = {"layer": 1, "latents": 64, "k": 4, "steps": 60, "batch": 128}


@pytest.mark.parametrize("dead", [0, 3, 20])
def test_sparse_gradients_equal_dense_autograd(dead):
    generator = torch.Generator().manual_seed(0)
    u, mean = torch.randn(32, 16, generator=generator), torch.randn(16, generator=generator) / 5
    trainer = training.Trainer(proteins.TrainingSettings(latents=200, k=2), mean)
    encoder, decoder, b_enc, b_pre = weights = [w.clone().requires_grad_() for w in trainer.weights]
    scores = (u - b_pre) @ encoder.T + b_enc

    def keep(values, k):
        top = values.topk(k)
        return torch.zeros_like(values).scatter(1, top.indices, top.values.relu())

    silent = (keep(scores, 2).sum(0) == 0).nonzero()[:dead, 0]
    trainer.silent_for[silent] = training.DEAD_AFTER
    error = keep(scores, 2) @ decoder + b_pre - u
    loss = error.square().sum()
    if dead:
        revived = keep(scores[:, silent], min(dead, 8)) @ decoder[silent]
        loss = loss + training.AUX_WEIGHT * (revived + error.detach()).square().sum()
    expected = torch.autograd.grad(loss / (2 * len(u)), weights)
    torch.testing.assert_close(trainer.gradients(u)[0], list(expected), atol=1e-5, rtol=1e-4)


def test_training_learns_and_resumes_to_the_same_bytes(short_chains, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "STEPS_PER_SAVE", 7)
    monkeypatch.setattr(workfolder, "PROTEINS_PER_SAVE", 8)
    sequences, settings = (
        [record.sequence for record in short_chains],
        proteins.TrainingSettings(**SMALL),
    )
    whole = proteins.train_lens(sequences, tmp_path / "whole", settings)
    whole.save(tmp_path / "whole.safetensors")
    untrained = proteins.TrainingSettings(**SMALL | {"steps": 1})
    before = proteins.train_lens(sequences[:9], tmp_path / "start", untrained).explained_variance(
        sequences[:9]
    )
    assert whole.explained_variance(sequences[:9]) > before + 0.2

    for stop in (0.3, 0.75):  # once while the model runs, once while the SAE trains

        def interrupt(share, stage, stop=stop):
            if share > stop:
                raise Cancelled

        with pytest.raises(Cancelled):
            proteins.train_lens(sequences, tmp_path / "out.work", settings, progress=interrupt)
    fasta = "".join(f">{record.id}\n{record.sequence}\n" for record in short_chains)
    (tmp_path / "in.fa.gz").write_bytes(gzip.compress(fasta.encode()))
    flags = [f"--{name}={value}" for name, value in SMALL.items()]
    cli.main(
        ["proteins", "train", str(tmp_path / "in.fa.gz"), "--out", str(tmp_path / "out"), *flags]
    )
    assert (tmp_path / "out").read_bytes() == (tmp_path / "whole.safetensors").read_bytes()

    with pytest.raises(InputError, match=r"different settings \(k\)"):
        proteins.train_lens(
            sequences, tmp_path / "whole", proteins.TrainingSettings(**SMALL | {"k": 5})
        )


def test_a_killed_command_resumes_to_the_same_bytes(short_chains, tmp_path):
    (tmp_path / "in.fa").write_text("".join(f">{r.id}\n{r.sequence}\n" for r in short_chains))
    flags = [f"--{name}={value}" for name, value in (SMALL | {"steps": 1000}).items()]
    command = ["proteins", "train", str(tmp_path / "in.fa"), *flags, "--out"]
    process = subprocess.Popen([sys.executable, "-m", "livepapers", *command, tmp_path / "killed"])
    checkpoint = tmp_path / "killed.work/trainer.safetensors"
    while process.poll() is None and not checkpoint.exists():
        time.sleep(0.01)
    process.kill()
    assert process.wait() != 0
    assert checkpoint.exists()
    assert not (tmp_path / "killed").exists()
    for name in ("killed", "whole"):
        cli.main([*command, str(tmp_path / name)])
    assert (tmp_path / "killed").read_bytes() == (tmp_path / "whole").read_bytes()


@pytest.mark.gpu
def test_a_cuda_training_step_has_the_cpus_gradients():
    u = torch.randn(256, 320, generator=torch.Generator().manual_seed(0))
    cpu, gpu = (
        training.Trainer(proteins.TrainingSettings(latents=512), u.mean(0).to(d))
        for d in ("cpu", "cuda")
    )
    torch.testing.assert_close(
        [g.cpu() for g in gpu.gradients(u.cuda())[0]], cpu.gradients(u)[0], atol=1e-4, rtol=1e-3
    )
    assert gpu.step(u.cuda()) == pytest.approx(cpu.step(u), abs=1e-3)
