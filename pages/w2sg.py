"""The weak-to-strong lab."""

from livepapers.w2sg import wording
from pages._lab import run_lab
from pages.w2sg_views import claims, method, own_data, pair, ranking, sharing, sidebar, tour, why
from pages.w2sg_views.scenario import Scenario


def answer(scenario: Scenario) -> str:
    missing = "None of your data is loaded, so this is an example. " if scenario.stand_in else ""
    return missing + wording.answer(scenario.ranking)


run_lab(
    "w2sg",
    controls=sidebar.controls,
    answer=answer,
    views={
        "Ranking": ranking.show,
        "One pair": pair.show,
        "Why it works": why.show,
        "Your data": own_data.show,
        "Claims": claims.show,
        "Method": method.show,
    },
    tour=tour.STEPS,
    report=sharing.report,
    notebook=sharing.notebook,
    unlinked=sharing.unlinked,
)
