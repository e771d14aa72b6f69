"""The report, the notebook code, and what a link cannot carry."""

from dataclasses import asdict

from livepapers.reports import Report
from livepapers.w2sg import simulate, wording
from livepapers.w2sg.examples import EXAMPLES
from livepapers.w2sg.figures.pair import overlap_chart, spectra_chart
from livepapers.w2sg.figures.pool import agreement_grid, ranking_chart, settings_map
from livepapers.w2sg.figures.simulation import mistakes_chart, theory_chart
from livepapers.w2sg.ranking import METRICS
from livepapers.w2sg.training import HEAD_RIDGE, SHUFFLES
from pages.w2sg_views import claims
from pages.w2sg_views.scenario import OWN, Scenario

_COLUMNS = {
    "rank": "Rank",
    "supervisor": "Supervisor",
    **wording.SYMBOLS,
    "student_rank": "True rank",
    "student_error": "Student's error",
    "recovered": "Gap recovered",
    "caution": "Caution",
}


def report(scenario: Scenario) -> Report:
    study, ranking, settings = scenario.study, scenario.ranking, scenario.settings
    charts = [ranking_chart(ranking, scenario.unit)]
    if study.swept:
        charts.append(settings_map(ranking, agreement_grid(ranking, study.swept)))
    charts += [draw(scenario.pair, settings) for draw in (spectra_chart, overlap_chart)]
    charts += [draw(simulate(scenario.simulated)) for draw in (theory_chart, mistakes_chart)]
    example = EXAMPLES.get(scenario.task)
    check = (
        f"Linear heads with ridge {HEAD_RIDGE}, on thirds of {len(study.split_rows):,} rows that "
        f"take each role in turn, over {SHUFFLES} shuffles"
    )
    assumptions = {
        "Task": f"{example.title}. {example.description}" if example else "Your data",
        "Strong model": study.strong_name,
        "Pool": f"{len(study.supervisors)} supervisors, compared on {study.rows:,} rows",
        "Ranked by": METRICS[scenario.by],
        "Thresholds α": f"weak {settings.alpha_weak:g}, strong {settings.alpha_strong:g}",
        "Ridges β": f"weak {settings.beta_weak:g}, strong {settings.beta_strong:g}",
        "Features": "Centred, and scaled by one number to a total variance of 1",
        "Check by training": check if ranking.trained else "None: there are no labels",
        "Supervisor in the spectra and overlap": scenario.pair.name,
        "Simulation": repr(scenario.simulated),
    }
    caveats = [
        "The ranking gives a trend, not the winner. The defaults are ours, not the paper's.",
        *wording.trust(ranking),
        *ranking.warnings,
        *study.notices,
    ]
    table = ranking.table.filter(_COLUMNS).rename(columns=_COLUMNS)
    answer = wording.answer(ranking)
    return Report(
        answer, charts, assumptions, claims.measured(scenario), caveats, {"Ranking": table}
    )


def notebook(scenario: Scenario) -> str:
    settings = ", ".join(f"{name}={value:g}" for name, value in asdict(scenario.settings).items())
    return (
        f"from livepapers import w2sg\n\n{scenario.study_code}\n"
        f"settings = w2sg.Settings({settings})\n"
        f'ranking = w2sg.rank(study, settings, by="{scenario.by}")\n'
        "print(ranking.table, ranking.correlations)\n"
        f"simulation = w2sg.simulate(w2sg.{scenario.simulated!r})"
    )


def unlinked(scenario: Scenario) -> str | None:
    if scenario.task != OWN:
        return None
    return (
        "A link carries the settings but not your data. Send the report, or the ranking and files "
        "from Your data."
    )
