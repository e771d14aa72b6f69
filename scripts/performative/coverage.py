"""How often the 95% intervals hold the truth: `python -m scripts.performative.coverage`.

An interval holds a value exactly when the profile there is under the threshold, so each log needs
one profile per parameter, not the search for both ends. The first logs of each design are also
fitted in full, and every disagreement with the reported intervals is counted.
"""

import argparse
from dataclasses import dataclass

import numpy as np

from livepapers.performative.fitting import FITTED, fit, likelihood_surface
from livepapers.performative.likelihood import THRESHOLD
from livepapers.performative.model import Scenario
from livepapers.performative.simulation import Forecaster, simulate_log

REPORTED = FITTED[:3]


@dataclass(frozen=True)
class Design:
    name: str
    model_shocks: bool = True
    alpha: float = 0.3
    forecaster: Forecaster = "random"
    dither: float = 0.3
    sigma: float = 0.0


DESIGNS = (
    Design("Randomised"),
    Design("Randomised, shocks", sigma=0.03),
    Design("Randomised", model_shocks=False),
    Design("Randomised, shocks", model_shocks=False, sigma=0.03),
    Design("Randomised, shocks, α = −0.4", alpha=-0.4, sigma=0.03),
    Design("Last observed rate", forecaster="follower", dither=0.0),
    Design("Last observed rate ± 10 points", forecaster="follower", dither=0.1),
    Design(
        "Well informed, shocks, α = 0", alpha=0.0, forecaster="informed", dither=0.0, sigma=0.03
    ),
)


@dataclass(frozen=True)
class Coverage:
    shares: tuple[float, ...]  # for each of REPORTED
    mean_alpha: float
    sd_alpha: float
    disagreements: int


def measure(design: Design, logs: int, checked: int) -> Coverage:
    truth = Scenario(design.alpha, 0.6, 0.1, -0.1)
    values = [getattr(truth, name) for name in REPORTED]
    covered, alphas, disagreements = [], [], 0
    for seed in range(logs):
        log = simulate_log(
            truth, forecaster=design.forecaster, dither=design.dither, sigma=design.sigma, seed=seed
        )
        surface = likelihood_surface(log, design.model_shocks)
        covered.append([surface.drop(i, value) <= THRESHOLD for i, value in enumerate(values)])
        alphas.append(surface.best.point[0])
        if seed < checked:
            intervals = fit(log, shocks=design.model_shocks).intervals
            for name, value, held in zip(REPORTED, values, covered[-1], strict=True):
                disagreements += held != (intervals[name][0] <= value <= intervals[name][1])
    shares = tuple(np.mean(covered, axis=0))
    return Coverage(shares, float(np.mean(alphas)), float(np.std(alphas)), disagreements)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=1000)
    parser.add_argument("--checked", type=int, default=100, help="logs also fitted in full")
    options = parser.parse_args()
    print("| Predictions | Fit | α | λ | π | Mean α (sd) | Disagreements |")
    print("|---|---|---|---|---|---|---|")
    for design in DESIGNS:
        found = measure(design, options.logs, options.checked)
        cells = [
            design.name,
            "default" if design.model_shocks else "binomial",
            *(f"{share:.1%}" for share in found.shares),
            f"{found.mean_alpha:.3f} ({found.sd_alpha:.3f})",
            f"{found.disagreements} of {len(REPORTED) * min(options.checked, options.logs)}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
