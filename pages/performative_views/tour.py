"""The guided tour. Captions are computed, so they stay true if a presenter moves a slider."""

import streamlit as st

from livepapers.charts import Chart
from livepapers.performative import Fit, fit, trade_off, wording
from livepapers.performative.figures import story
from livepapers.performative.figures.evidence import pulls_chart
from livepapers.performative.simulation import EXAMPLES
from livepapers.performative.study import Study
from livepapers.performative.wording import percent
from livepapers.wording import decimal
from pages._tour import Step
from pages.performative_views.sidebar import story_controls

_ILLUSTRATIVE = "The numbers are illustrative."


def _paths(study: Study) -> tuple[str, Chart]:
    naive = percent(study.impacts[1].scored.mean())
    caption = (
        f"{study.story.premise} {wording.outcome(study)}. Naively repeating the last rate gives "
        f"{naive}. {_ILLUSTRATIVE}"
    )
    return caption, story.paths_chart(study)


def _loss(study: Study) -> tuple[str, Chart]:
    caption = (
        "A forecast scores well when it is close to the truth (low bias), and when the outcome is "
        f"less of a coin toss (low variance). So a {study.story.forecaster} can gain by talking "
        f"{study.story.outcome} away from 50%. {wording.loss_split(study)}"
    )
    return caption, story.loss_chart(study)


def _tipping(study: Study) -> tuple[str, Chart]:
    caption = f"{study.story.premise} {wording.tipping(study)} {_ILLUSTRATIVE}"
    return caption, story.starts_chart(study)


def _restraint(study: Study) -> tuple[str, Chart]:
    curve = trade_off(study.scenario)
    chosen = curve.cheapest(0.8)
    caption = (
        f"Now charge the {study.story.forecaster} for moving {study.story.outcome}. "
        f"{wording.bargain(curve, chosen)}"
    )
    return caption, story.trade_off_chart(curve, chosen)


@st.cache_resource(max_entries=len(EXAMPLES), show_spinner=False)
def _example_fit(key: str) -> Fit:
    return fit(EXAMPLES[key].log())


def _evidence(study: Study) -> tuple[str, Chart]:
    def against_truth(key: str) -> str:
        return f"{decimal(_example_fit(key).alpha)} when it is {decimal(EXAMPLES[key].truth.alpha)}"

    caption = (
        "A log of predictions and outcomes can measure the pull, but foresight looks just like "
        "influence. A well-informed forecaster's log suggests a pull of "
        f"{against_truth('informed')}. Randomised predictions give {against_truth('random')}."
    )
    return caption, pulls_chart([(example, _example_fit(key)) for key, example in EXAMPLES.items()])


STEPS = [
    Step("A poll can move the vote", story_controls("poll"), _paths),
    Step("Why exaggerating scores well", story_controls("drug"), _loss),
    Step("A warning can defeat itself", story_controls("traffic"), _paths),
    Step("Strong feedback has a tipping point", story_controls("bank"), _tipping),
    Step("What would restraint cost?", story_controls("poll"), _restraint),
    Step("Do your own forecasts do this?", story_controls("poll"), _evidence),
]
