"""Estimating the rate from a sample, and learning the whole world online."""

import streamlit as st

from livepapers.performative import compare_estimators, learn
from livepapers.performative.estimators import naive_advantage
from livepapers.performative.figures import unknown as figures
from livepapers.performative.learners import LAST_ROUNDS, RULES, Learning
from livepapers.performative.study import Study
from livepapers.performative.wording import RULE_NAMES, points, share
from livepapers.progress import Progress, portion
from livepapers.wording import count
from pages._controls import choice, number
from pages._display import show_chart
from pages._work import background

_QUANTITIES: dict[figures.Quantity, str] = {
    "extra loss": "Extra loss",
    "loss": "Loss",
    "bias": "Bias",
    "shift": "Shift",
}
_SAMPLES = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def show(study: Study) -> None:
    with st.container(horizontal=True, gap="large"):
        quantity = choice(
            "Show",
            "perf_quantity",
            _QUANTITIES,
            style="segments",
            help="An exact expectation over every possible sample.",
        )
        samples = choice(
            "Outcomes observed (m)",
            "perf_samples",
            {samples: str(samples) for samples in _SAMPLES},
            100,
            style="slider",
            width=320,
            help="The estimators' sample, and what the learners see in each round.",
        )
    _show_estimators(study, quantity, samples)
    _show_learners(study, samples)


def _show_estimators(study: Study, quantity: figures.Quantity, samples: int) -> None:
    found, advantage = compare_estimators(study.scenario, samples), naive_advantage(samples)
    gap = found.aware.loss - found.naive.loss
    result = "ties with" if abs(gap) < 1e-12 else "loses to" if gap > 0 else "beats"
    st.markdown(
        f"From {count(samples, 'outcome')}, the performative-aware estimator **{result}** the "
        f"naive one here: an expected loss of {found.aware.loss:.5f} against "
        f"{found.naive.loss:.5f}. Naive wins on {share((advantage > 1e-12).mean())} of the map."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(figures.estimators_chart(study.scenario, quantity, samples), "perf_estimators")
    with right:
        show_chart(figures.naive_wins_chart(study.scenario, advantage, samples), "perf_naive_wins")
    st.caption(
        "One slow period from the starting rate, taken as the natural rate, with the pull known. "
        "Naive publishes the sample's rate. The aware estimator optimises as if that rate were "
        "true, which can magnify its noise. Both are our choice."
    )


def _show_learners(study: Study, samples: int) -> None:
    st.subheader("When nothing is known", anchor=False)
    with st.container(horizontal=True, gap="large"):
        episodic = (
            choice(
                "The world",
                "perf_learning",
                {"continuing": "Continuing", "episodic": "Episodic"},
                style="segments",
                help="Continuing: it carries on. Episodic: it restarts before every prediction.",
            )
            == "episodic"
        )
        rules = RULES[episodic]
        rule = choice(
            "Learner",
            "perf_episodic_rule" if episodic else "perf_rule",
            {rule: RULE_NAMES[rule] for rule in rules},
            style="segments",
            help="Which of 20,000 candidate worlds to act on. **Thompson** draws one by "
            "likelihood. **Greedy** takes the likeliest. **Dithered** adds fading noise to that. "
            "**Optimistic** takes the plausible one that promises the least loss.",
        )
        seed = number("Seed", "perf_seed", 0, 9999, 0, 1, width=130, help="Picks the random runs.")
    scenario = study.scenario

    def learn_all(report: Progress) -> list[Learning]:
        return [
            learn(
                scenario,
                each,
                episodic=episodic,
                samples=samples,
                seed=seed,
                progress=portion(report, index / len(rules), (index + 1) / len(rules)),
            )
            for index, each in enumerate(rules)
        ]

    token = (scenario, episodic, samples, seed)
    results = background("perf_learners", token, learn_all, label="Learning")
    if results is None:
        return
    others = [result for result in results if result.rule != rule]
    show_chart(figures.learning_chart(results[rules.index(rule)], others), "perf_learning_chart")
    errors = ", ".join(f"{RULE_NAMES[result.rule]} {points(result.error)}" for result in results)
    st.caption(
        f"Mean distance from the optimal prediction, averaged over the last {LAST_ROUNDS} rounds: "
        f"{errors}. Twelve runs are only indicative. The learners are our choice, not the paper's."
    )
