import itertools

import numpy as np
import pytest

from livepapers import InputError, jobfit
from livepapers.jobfit.staffing import staff
from livepapers.progress import Cancelled
from tests.jobfit import reference
from tests.jobfit.reference import REFERENCE, linear, random_job, random_worker, simulate

ALL_RULES = [
    " ".join(rules)
    for rules in itertools.product(["avg", "sum", "max"], ["weighted", "max"], ["avg", "max"])
]


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["name"])
def test_it_matches_the_reference(case):
    job, worker = reference.job(case["job"], case.get("agg")), reference.worker(case["worker"])
    if "ai" in case:
        worker = jobfit.Team(worker, reference.worker(case["ai"]), trust=case["trust"])
        assert sum(level.routed.sum() for level in staff(job, worker)) == case["routed_to_ai"]
    found = jobfit.success_probability(job, worker, tau=case["tau"], dependence=case.get("p", 0))
    assert type(found) is float
    assert found == pytest.approx(case["P"], abs=case["tol"])
    errors = jobfit.error_distribution(job, worker, case.get("p", 0))
    assert (errors.standard_error(case["tau"]) > 0) == (case["method"] == "sobol")
    if "mean_error" in case:
        assert errors.mean == pytest.approx(case["mean_error"], abs=1e-7)


@pytest.mark.parametrize("dependence", [0, 0.4, 0.95, 1])
@pytest.mark.parametrize("rules", ALL_RULES)
def test_every_rule_agrees_with_monte_carlo(rules, dependence):
    rng = np.random.default_rng([ALL_RULES.index(rules), int(100 * dependence)])
    for reach in (False, True):
        job, merge = random_job(rng, rules, reach), rng.choice(["subskill", "level", "all"])
        team = jobfit.Team(random_worker(rng), random_worker(rng), merge, rng.uniform(0.7, 1.3))
        drawn = simulate(job, team, dependence, rng)
        errors = jobfit.error_distribution(job, team, dependence)
        chances = [0.05, 0.3, 0.6, 0.9]
        assert errors.cdf(np.quantile(drawn, chances)) == pytest.approx(chances, abs=0.013)
        assert errors.mean == pytest.approx(drawn.mean(), abs=0.008)


def test_the_error_bar_of_sampling_covers_the_exact_answer():
    # With one task the worst task is the average task, which Fourier inversion gives exactly.
    rng, scores = np.random.default_rng(0), []
    for _ in range(20):
        difficulty, worker = rng.random((6, 2)), random_worker(rng)
        exact = jobfit.error_distribution(jobfit.Job(difficulty, [range(6)]), worker)
        sampled = jobfit.error_distribution(jobfit.Job(difficulty, [range(6)], f="max"), worker)
        tau = exact.quantile(0.4)
        scores.append((sampled.cdf(tau) - 0.4) / sampled.standard_error(tau))
    assert 0.5 < np.std(scores) < 2


@pytest.mark.parametrize("noise", [jobfit.Uniform(0), jobfit.TruncatedNormal(0)])
@pytest.mark.parametrize("dependence", [0, 0.5, 1])
@pytest.mark.parametrize("rules", ["avg avg avg", "max max max", "avg max max", "avg max avg"])
def test_without_noise_success_is_a_step_that_includes_the_threshold(noise, dependence, rules):
    job = jobfit.Job([[0.5, 0.5]] * 3, [[0, 1], [2]], None, None, *rules.split())
    worker = jobfit.Worker(jobfit.Constant(0.7, noise), jobfit.Linear(0.4, noise=noise))
    assert jobfit.success_probability(job, worker, 0.3, dependence) == 1
    assert jobfit.success_probability(job, worker, 0.2999, dependence) == 0


def test_a_single_random_term_is_exact_at_its_edges():
    worker = jobfit.Worker(jobfit.Constant(0.5, jobfit.Uniform(1)), jobfit.Constant(1))
    errors = jobfit.error_distribution(jobfit.Job([[0.5, 0.5]], [[0]], h="sum"), worker)
    assert errors.cdf([0, 0.001, 0.4, 1]) == pytest.approx([0, 0.001, 0.4, 1], abs=1e-8)


@pytest.mark.parametrize("dependence", [0, 0.05, 0.5])
def test_a_large_job_agrees_with_monte_carlo(dependence):
    rng = np.random.default_rng(1)
    job = jobfit.Job(rng.random((200, 2)), [range(200)])
    drawn = simulate(job, worker := random_worker(rng), dependence, rng, draws=10_000)
    chances = [0.02, 0.3, 0.8]
    found = jobfit.error_distribution(job, worker, dependence).cdf(np.quantile(drawn, chances))
    assert found == pytest.approx(chances, abs=0.02)


@pytest.mark.parametrize("seed", range(12))
def test_a_live_map_equals_its_cells_computed_one_by_one(seed):
    rng = np.random.default_rng(seed)
    job, vary = random_job(rng, reach=True), ["human", "ai"][seed % 2]
    members = {"human": random_worker(rng), "ai": random_worker(rng)}
    merge = ["subskill", "level", "all"][seed % 3]
    tau = jobfit.error_distribution(job, jobfit.Team(**members, merge=merge)).mean
    found = jobfit.success_map(job, jobfit.Team(**members, merge=merge), tau, vary=vary)
    assert found.values.shape == (100, 100)
    for i, j in [(0, 0), (99, 99), (0, 99), *rng.integers(0, 100, (10, 2))]:
        moved = members[vary].with_ability(0, found.decision[j]).with_ability(1, found.action[i])
        team = jobfit.Team(**{**members, vary: moved}, merge=merge)
        exact = jobfit.success_probability(job, team, tau)
        assert found.values[i, j] == pytest.approx(exact, abs=1e-4)


def test_a_map_that_does_not_factorise_is_coarse_and_can_be_cancelled():
    job, worker, shares = reference.job("small"), linear(0.5, 0.5, 0.5), []
    found = jobfit.success_map(job, worker, 0.25, 0.5, progress=lambda s, _: shares.append(s))
    assert found.values.shape == (21, 21)
    assert shares == sorted(shares) and len(shares) == 441
    exact = jobfit.success_probability(job, linear(0.4, 0.6, 0.5), 0.25, 0.5)
    assert found.values[12, 8] == pytest.approx(exact, abs=1e-3)

    def cancel(share, stage):
        raise Cancelled

    with pytest.raises(Cancelled):
        jobfit.success_map(job, worker, 0.25, 0.5, progress=cancel)


ONE = jobfit.Job([[0.5, 0.5]], [[0]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: jobfit.Job([[0.5, 0.5]], [[0], []]), r"tasks\[1\] has no skill"),
        (lambda: jobfit.Job([[0.5, 0.5]], [[1]]), r"tasks\[0\] names the unknown skill 1"),
        (lambda: jobfit.Job([[0.5, 0.5]], [[-1]]), "unknown skill -1"),
        (lambda: jobfit.Job([[0.5, 1.5]], [[0]]), r"difficulty\[0\]\[1\] is 1.5"),
        (lambda: jobfit.Job([[0.5, float("nan")]], [[0]]), "is nan"),
        (lambda: jobfit.Job([0.5, 0.5], [[0]]), "must be a list"),
        (lambda: jobfit.Job([], []), "at least one skill"),
        (lambda: jobfit.Job([[0, 0]] * 1001, [[0]]), "limit is 1,000"),
        (lambda: jobfit.Job([[0, 0]], [[0]], skill_weights=[0]), "task 0 sum to zero"),
        (lambda: jobfit.Job([[0, 0]], [[0]], task_weights=[0]), "sum to zero"),
        (lambda: jobfit.Job([[0, 0]], [[0]], h="min"), "one of 'avg'"),
        (lambda: jobfit.Linear(0.2, c=0.5), r"a \+ c is at least 1"),
        (lambda: jobfit.Linear(0.2, noise=0.1), "Uniform"),
        (lambda: jobfit.Polynomial(0), "β is 0"),
        (lambda: jobfit.Uniform(1.2), "from 0 to 1"),
        (lambda: jobfit.success_probability(ONE, linear(0, 0), tau=-1), "τ is -1"),
        (lambda: jobfit.success_probability(ONE, linear(0, 0), 0.5, 2), "p is 2"),
        (lambda: jobfit.success_probability(ONE, None, 0.5), "Worker or a Team"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
