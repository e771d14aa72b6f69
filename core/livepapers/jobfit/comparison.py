"""All rated occupations side by side, and how their order agrees with published exposure."""

import json
import math
from dataclasses import replace
from pathlib import Path

import pandas as pd

from livepapers import files
from livepapers.errors import InputError, quote
from livepapers.jobfit.occupations import Release
from livepapers.jobfit.role_tables import find_columns
from livepapers.jobfit.scenario import Scenario
from livepapers.progress import Progress, silent
from livepapers.tables import Table

AGREEMENT_FILE = Path(__file__).parent / "data" / "agreement.json"
AGREEMENT_FORMAT = 1
EXPOSURE_COLUMNS = {
    "code": ("O*NET-SOC Code", "SOC Code", "occupation code"),
    "exposure": ("dv_rating_beta", "ai_applicability_score", "score"),
}
FALL = "Fall in mean error"


def compare_occupations(
    release: Release, scenario: Scenario | None = None, *, progress: Progress = silent
) -> pd.DataFrame:
    """A row for each rated occupation, at the τ that gives its human the scenario's baseline.

    The AI is always limited by reach. The bare model knows only difficulty, and would rate an AI
    best at easy manual work.
    """
    settings = replace(scenario or Scenario(), limit_reach=True)
    rows = []
    for done, (code, role) in enumerate(release.roles.items()):
        progress(done / len(release.roles), "Comparing occupations")
        local = replace(settings, role=role)
        alone, together = local.errors(local.human), local.errors(local.team)
        tau = alone.quantile(settings.baseline)  # reuses one transform for every trial threshold
        success = float(alone.cdf(tau)), float(together.cdf(tau))
        rows.append((code, role.name, role.reach, tau, *success, alone.mean - together.mean))
    columns = ["Code", "Occupation", "Reach", "Threshold", "Alone", "With the AI", FALL]
    table = pd.DataFrame(rows, columns=columns)
    table.insert(6, "Gain", table["With the AI"] - table["Alone"])
    return table


def exposure_from(table: Table) -> dict[str, float]:
    """Scores by occupation code. An occupation with a blank score is not rated."""
    found = find_columns(table, EXPOSURE_COLUMNS)
    scores = table.numbers(found["exposure"], blank_ok=True).tolist()
    exposure: dict[str, float] = {}
    for row, (code, score) in enumerate(zip(table.text(found["code"]), scores, strict=True)):
        if not math.isnan(score) and exposure.setdefault(code, score) != score:
            raise InputError(f"{table.place(row)} gives {quote(code)} a second score; keep one.")
    return exposure


def agreement(comparison: pd.DataFrame, exposure: dict[str, float]) -> dict[str, float]:
    """Spearman correlations with an exposure index keyed by O*NET-SOC or SOC code."""
    codes = comparison["Code"]
    published = codes.map(exposure).fillna(codes.str[:7].map(exposure)).dropna()
    if published.nunique() < 3:
        raise InputError(
            f"{len(published)} codes of the exposure table match an occupation, with too few "
            "different scores to correlate. Codes look like 15-1251.00 or 15-1251."
        )
    ranks = comparison.loc[published.index, [FALL, "Reach"]].assign(published=published).rank()
    correlations = ranks.corr()["published"]
    return {
        "occupations": len(published),
        "fall": float(correlations[FALL]),
        "reach": float(correlations["Reach"]),
    }


def measured_agreement() -> dict[str, float]:
    """`agreement` as we measured it, for the presets on release 29.0 against Eloundou et al."""
    measured: dict[str, float] = json.loads(AGREEMENT_FILE.read_text(encoding="utf-8"))
    files.check_format(AGREEMENT_FILE.name, measured.pop("format"), AGREEMENT_FORMAT)
    return measured
