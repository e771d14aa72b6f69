import itertools
import json
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch

from livepapers import InputError, parity
from livepapers.parity import descent, tasks
from livepapers.parity.thoughts import parity_accuracy
from livepapers.progress import Cancelled

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
TOLERANCE = REFERENCE["tolerance"]
trained = cache(parity.train)


def every_string(length):
    return np.array(list(itertools.product((0, 1), repeat=length)), np.uint8)


def reference_settings(config):
    task = {"cot_parity": "parity_cot", "regex .*ab": parity.Regex(".*ab")}
    length = config.get("L_max") or 2 * config["L0"] - 2
    task = task.get(config["task"], config["task"])
    return parity.Settings(task, length, config["eta"], config["lambda"], config["t0"], 10_000)


@pytest.mark.parametrize("name", REFERENCE["runs"])
def test_every_reference_value_is_reproduced(name):
    expected = REFERENCE["runs"][name]
    run = trained(reference_settings(expected["config"]))
    close = {"rel": TOLERANCE["loss_and_norms_rtol"]}
    weights, svm = {"abs": TOLERANCE["weights_atol"]}, {"rel": TOLERANCE["svm_rtol"]}
    exact = {"abs": 1e-12}
    for step, values in expected["steps"].items():
        index, model = run.index(int(step)), run.model(int(step))
        for key, value in values.items():
            if key.startswith("cos_svm"):
                best = parity.max_margin(run, int(step) if key.endswith("current") else None)
                found, within = best.cosine(model.u), svm
            elif key == "truncated_cot_parity_accuracy":
                found = {
                    n: parity_accuracy(model, "truncated", every_string(int(n))) for n in value
                }
                within = exact
            elif key == "free_running_parity_accuracy":
                found, within = parity_accuracy(model, "trained", every_string(4)), exact
            else:
                found = getattr(run, key.replace("drift_W", "drift"))[index]
                within = {"u": weights, "accuracy": exact}.get(key, close)
            assert found == pytest.approx(value, **within), (step, key)
    if "norm_svm_t0" in expected:
        assert parity.max_margin(run).norm == pytest.approx(expected["norm_svm_t0"], **svm)
    if "W_at_100" in expected:
        np.testing.assert_allclose(run.model(100).W, expected["W_at_100"], 0, weights["abs"])


def test_the_gradient_at_nonzero_weights_is_the_reference_one():
    expected = REFERENCE["gradient_check"]
    i, j = np.indices((6, 6))
    model = parity.Model(np.sin(np.arange(6) + 1.0), np.cos(i + 2.0 * j), expected["lambda"])
    examples = tasks.all_examples(parity.Settings("parity", 3))
    by_u, by_W = model.gradients(examples)
    assert by_u == pytest.approx(expected["grad_u"], abs=1e-14)
    assert by_W == pytest.approx(np.array(expected["grad_W"]), abs=1e-14)
    scores = parity.training.score(parity.Model(model.u[None], model.W[None], 2.0), examples)
    assert scores.loss[0] == pytest.approx(expected["loss"], rel=1e-12)


def written_out(settings):
    """Every string of a task and its label, straight from the definitions."""
    half = settings.max_length // 2 + 1
    rules = {
        "even_pairs": lambda s: (s.count("01") + s.count("10")) % 2 == 0,
        "parity": lambda s: s.count("1") % 2 == 0,
        "parity_cot": lambda s: s[max(0, len(s) - half)] == s[-1],
        "contains_aa": lambda s: "00" in s,
    }
    lengths = range(1 if settings.regulariser else half, settings.max_length + 1)
    for tokens in map(every_string, lengths):
        labels = [1.0 if rules[settings.task]("".join(map(str, row))) else -1.0 for row in tokens]
        yield tokens, np.array(labels)


def autograd(settings, batches, start):
    u, W = (torch.tensor(part, requires_grad=True) for part in (start.u, start.W))
    embedded = [
        (torch.eye(len(u)).double()[2 * np.arange(tokens.shape[1]) + tokens], torch.tensor(labels))
        for tokens, labels in batches
    ]
    for step in range(settings.steps + 1):
        loss = 0
        for x, labels in embedded:
            attention = (torch.einsum("npk,kq,nq->np", x, W, x[:, -1]) / settings.lam).softmax(1)
            loss -= torch.nn.functional.logsigmoid(labels * (attention * (x @ u)).sum(1)).mean()
        if step == settings.steps:
            break
        by_u, by_W = torch.autograd.grad(loss, (u, W))
        factor = settings.lam if step < settings.t0 else not settings.freeze_attention
        with torch.no_grad():
            u -= settings.eta * by_u
            W -= settings.eta * factor * by_W
    return loss.item(), u.detach().numpy(), W.detach().numpy()


@pytest.mark.parametrize("careful", [False, True])
@pytest.mark.parametrize(
    ("engine", "changes"),
    [
        ("collapsed", {}),
        ("collapsed", {"max_length": 2, "t0": 0}),
        ("collapsed", {"task": "parity"}),
        ("collapsed", {"task": "parity", "max_length": 2}),
        ("collapsed", {"task": "parity_cot"}),
        ("collapsed", {"task": "parity_cot", "regulariser": False}),
        ("collapsed", {"freeze_attention": True}),
        ("general", {"task": "contains_aa"}),
        ("general", {"task": "parity", "start_scale": 0.5, "freeze_attention": True}),
        ("general", {"held_out": 0.4, "seed": 3}),
        ("general", {"task": "parity_cot", "start_scale": 0.3, "regulariser": False}),
    ],
    ids=str,
)
def test_both_engines_agree_with_autograd(engine, changes, careful, monkeypatch):
    if careful:
        monkeypatch.setattr(descent, "_SAFE_LOGIT", 0.0)
    settings = replace(parity.Settings(eta=1.5, lam=1.7, t0=12, steps=30), **changes)
    run = parity.train(settings)
    assert run.engine == engine
    batches = written_out(settings)
    if engine == "general" and (settings.held_out or settings.task == "parity_cot"):
        batches = [(group.tokens, group.labels) for group in run.examples]
    loss, u, W = autograd(settings, batches, run.model(0))
    assert run.loss[-1] == pytest.approx(loss, rel=1e-10)
    assert run.u[-1] == pytest.approx(u, abs=1e-10)
    assert run.W[-1] == pytest.approx(W, abs=1e-10)


@pytest.mark.parametrize("task", ["even_pairs", "parity", "parity_cot"])
def test_the_collapsed_engine_equals_the_full_sum_at_random_settings(task, monkeypatch):
    generator = np.random.default_rng(5)
    for _ in range(4):
        length, t0 = int(generator.integers(2, 10)), int(generator.integers(200))
        eta, lam = generator.uniform(0.05, 0.4), generator.uniform(1, 8)
        settings = parity.Settings(task, length, eta, lam, t0, steps=400)
        collapsed = parity.train(settings)
        with monkeypatch.context() as patch:
            patch.setattr(parity.Settings, "collapsible", False)
            general = parity.train(settings)
        assert general.solved_at == collapsed.solved_at
        np.testing.assert_allclose(general.W, collapsed.W, atol=1e-9)
        for name in ("loss", "accuracy", "accuracy_by_length", "baseline", "baseline_by_length"):
            one, other = (getattr(run.training, name) for run in (general, collapsed))
            np.testing.assert_allclose(one, other, atol=1e-9, err_msg=name)


@pytest.mark.parametrize(
    ("task", "length", "step"),
    [
        *[("even_pairs", *pair) for pair in ((6, 231), (12, 232), (16, 312), (64, 844))],
        *[("parity_cot", *pair) for pair in ((4, 276), (6, 629), (8, 1040))],
        ("parity", 6, None),
    ],
)
def test_the_step_from_which_every_string_is_right_is_exact(task, length, step):
    assert trained(parity.Settings(task, length)).solved_at == step


def test_without_the_regulariser_zero_is_stationary_and_a_random_start_escapes():
    stuck = parity.Settings("parity_cot", eta=30, regulariser=False)
    run = trained(stuck)
    assert not run.u.any() and not run.W.any() and not run.accuracy.any()
    assert run.loss == pytest.approx(3 * np.log(2))
    assert trained(replace(stuck, start_scale=0.5, eta=1.0)).accuracy[-1] == 1


def test_held_out_strings_are_never_trained_on_and_are_still_learnt():
    settings = parity.Settings(max_length=8, held_out=0.5)
    training, held_out = tasks.split(settings)
    seen, unseen = (
        {row.tobytes() for g in part for row in g.tokens} for part in (training, held_out)
    )
    assert (len(seen), len(unseen)) == (256, 254) and not seen & unseen
    run = trained(settings)
    assert run.held_out.accuracy[-1] > 0.95 > run.held_out.baseline


def test_a_chain_trains_on_true_traces_and_holds_out_an_input_with_all_its_thoughts():
    training, held_out = tasks.split(parity.Settings("parity_cot", held_out=0.25))
    inputs = [{row[:4].tobytes() for row in group.tokens} for group in held_out[-3:]]
    assert inputs[0] == inputs[1] == inputs[2] and len(inputs[0]) == 4
    longest = training[-1]
    assert ((longest.labels > 0) == (longest.tokens[:, :4].sum(axis=1) % 2 == 0)).all()


def test_a_seed_repeats_a_random_start_and_another_changes_it():
    one, again, other = (
        parity.train(parity.Settings(start_scale=0.5, seed=seed, steps=5)) for seed in (1, 1, 2)
    )
    assert (one.W == again.W).all() and (one.u != other.u).all()


@pytest.mark.parametrize("start_scale", [0.0, 0.1])
@pytest.mark.parametrize(("eta", "lam"), [(100, 2), (1000, 0.01)])
def test_divergence_is_reported_in_finite_numbers(eta, lam, start_scale):
    run = parity.train(parity.Settings(eta=eta, lam=lam, start_scale=start_scale, steps=200))
    assert run.diverged
    assert np.isfinite(parity.curves(run).to_numpy()).all()


def test_a_step_size_of_30_still_trains():
    run = trained(parity.Settings(eta=30))
    assert not run.diverged and run.accuracy[-1] == 1


def test_long_strings_of_another_language_are_sampled_and_said_to_be():
    run = parity.train(parity.Settings("ends_with_a", 64, steps=2))
    assert [len(group.labels) for group in run.examples] == [min(256, 2**n) for n in range(1, 65)]
    assert abs(run.examples[-1].tokens[:, 0].mean() - 0.5) < 0.15
    assert "random strings" in parity.wording.caveats(run)[0]


@pytest.mark.parametrize("changes", [{}, {"task": "parity"}, {"start_scale": 0.3}], ids=str)
def test_each_cell_of_a_sweep_equals_its_own_run(changes, monkeypatch):
    monkeypatch.setattr(parity.sweeps, "_BATCH_ELEMENTS", 300)
    settings = parity.Settings(max_length=5, eta=0.5, steps=150, **changes)
    lams, t0s = (0.5, 4.0, 30.0), (0, 40, 70, 500)
    result = parity.sweep(settings, lams, t0s)
    for (row, lam), (column, t0) in itertools.product(enumerate(lams), enumerate(t0s)):
        run = parity.train(replace(settings, lam=lam, t0=t0))
        assert result.loss[row, column] == pytest.approx(run.loss[-1], rel=1e-10)
        assert result.accuracy[row, column] == pytest.approx(run.accuracy[-1])
        drift = run.drift[-1] if t0 < 150 else np.nan
        assert result.drift[row, column] == pytest.approx(drift, rel=1e-9, nan_ok=True)


def test_a_sweep_past_the_limit_is_refused_at_once():
    with pytest.raises(InputError, match=r"limited to .* steps, not 1,000,000"):
        parity.sweep(parity.Settings(max_length=64, steps=1_000_000))


@pytest.mark.parametrize("work", [parity.train, parity.sweep, parity.compare_routes])
def test_long_work_can_be_cancelled(work):
    def cancel(share, stage):
        raise Cancelled

    with pytest.raises(Cancelled):
        work(parity.Settings(steps=1_000_000), progress=cancel)


@pytest.mark.parametrize(
    "bad",
    [
        *[{"task": "odd"}, {"max_length": 65}, {"max_length": 6.5}, {"eta": 0}, {"lam": np.nan}],
        *[{"t0": -1}, {"steps": 10**7}, {"held_out": 1}, {"start_scale": -1}, {"seed": -1}],
    ],
    ids=str,
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(InputError, match=f"^{next(iter(bad))} is"):
        parity.Settings(**bad)


@pytest.mark.parametrize("steps", [0, 1, 7, 12_345])
def test_snapshots_run_from_the_start_to_the_last_step(steps):
    run = parity.train(parity.Settings(max_length=2, steps=steps))
    assert (run.steps[0], run.steps[-1]) == (0, steps) and len(run.loss) == len(run.steps) < 230


def test_a_step_between_snapshots_is_refused_with_its_neighbours():
    with pytest.raises(InputError, match=r"nearest are \d+ and 2000"):
        trained(parity.Settings()).model(1999)


def test_training_imports_neither_torch_nor_scipy_nor_streamlit():
    code = (
        "import sys; sys.path.insert(0, 'core'); from livepapers import parity; parity.train(); "
        "print({'torch', 'scipy', 'streamlit'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"set()"
