"""A study as tables, as a report, and as the Python that reproduces it."""

from dataclasses import asdict

import pandas as pd

from livepapers.performative import wording
from livepapers.performative.claims import claims
from livepapers.performative.figures import evidence, regimes, story
from livepapers.performative.fitting import FITTED, Fit
from livepapers.performative.impact import trade_off
from livepapers.performative.model import PARAMETERS, Scenario
from livepapers.performative.study import Study
from livepapers.performative.wording import PARAMETER_NAMES, parameter, points
from livepapers.reports import Report
from livepapers.wording import count


def policy_table(study: Study) -> pd.DataFrame:
    rows = zip(
        ("Optimiser (PRM)", "Naive"),
        (study.solution, study.solution.naive),
        study.impacts,
        strict=True,
    )
    return pd.DataFrame(
        {
            "Policy": name,
            "Bias": points(impact.bias),
            "Shift": points(impact.shift),
            "Loss": f"{path.mean(path.loss):.5f}",
            "Squared bias + variance": " + ".join(
                f"{path.mean(part):.5f}" for part in (path.bias**2, path.variance)
            ),
        }
        for name, path, impact in rows
    )


def fit_table(fit: Fit, truth: Scenario | None = None) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "Parameter": PARAMETER_NAMES[name],
            "Estimate": parameter(name, getattr(fit, name)),
            "95% interval": " to ".join(parameter(name, end) for end in fit.intervals[name]),
        }
        for name in FITTED
    )
    if truth:
        table["Truth"] = [parameter(name, getattr(truth, name)) for name in FITTED]
    return table


def fit_model(fit: Fit) -> str:
    shocks = f"shocks with a standard deviation of {100 * fit.sigma:.1f} points (Kalman likelihood)"
    return (
        f"{count(len(fit.log), 'period')}, {fit.deployment} deployment, "
        f"{shocks if fit.shocks else 'no shocks (binomial likelihood)'}. The rates scatter "
        f"{fit.dispersion:.1f} times as much as sampling alone explains."
    )


def report(study: Study) -> Report:
    scenario, curve = study.scenario, trade_off(study.scenario)
    chosen = curve.cheapest(0.8)
    charts = [
        story.paths_chart(study),
        story.effects_chart(study),
        regimes.policy_chart(study),
        story.trade_off_chart(curve, chosen),
    ]
    assumptions = {
        "Story": f"{study.story.name}. {study.origin}",
        **{
            PARAMETER_NAMES[name]: f"{100 * value + 50:g}%"
            if name in wording.RATES
            else f"{value:g}"
            for name, value in ((name, getattr(scenario, name)) for name in PARAMETERS)
        },
        "Horizon (T)": count(scenario.horizon, "period") if scenario.horizon else "None",
        "Deployment": f"{scenario.deployment.capitalize()}: people react "
        f"{'before' if scenario.world.slow else 'after'} a prediction is scored",
        "Loss": "Brier score, as a discount-weighted mean",
        "Bias and shift": f"Absolute values, {wording.span(study)}",
        "Naive policy": "Repeats the last scored rate",
    }
    notes = [wording.MODEL_NOTE, study.origin, *wording.caveats(study)]
    notes.append(f"{wording.tipping(study)} {wording.bargain(curve, chosen)}")
    tables = {"The two policies": policy_table(study)}
    if found := study.evidence:
        charts.append(evidence.fit_chart(found.fit))
        tables[f"Fit to {found.name}"] = fit_table(found.fit)
        notes += [f"{found.name}: {wording.finding(found)}", *found.fit.warnings]
        assumptions["Fitted log"] = fit_model(found.fit)
        assumptions["Predictions randomised"] = "Yes" if found.randomised else "No, or not known"
    return Report(wording.answer(study), charts, assumptions, claims(study), notes, tables)


def notebook(study: Study) -> str:
    arguments = ", ".join(f"{name}={value!r}" for name, value in asdict(study.scenario).items())
    lines = [
        "from livepapers import performative",
        "",
        "# Rates are centred: 0.02 is 52%.",
        f"scenario = performative.Scenario({arguments})",
        "solution = performative.solve(scenario)",
        "prm, naive = performative.impacts(solution)",
        "print(solution.objective, prm.bias, prm.shift, naive.shift)",
    ]
    if found := study.evidence:
        options = f"deployment={found.fit.deployment!r}, shocks={found.fit.shocks}"
        lines += [
            "",
            "# If you picked columns by hand, use the file from 'Download the log as read'.",
            f"fitted = performative.fit(performative.read_log({found.name!r}), {options})",
            "print(fitted.alpha, fitted.intervals)",
        ]
    return "\n".join(lines)
