"""How a forecast changes what it forecasts, and what optimising for that costs.

Model after Tsoy et al. (ICML 2025), formulas derived independently. Values are in centred coding
(a rate minus 0.5), except in a `ForecastLog`, which holds probabilities.
"""

from livepapers.performative.estimators import compare_estimators
from livepapers.performative.fitting import Fit, fit
from livepapers.performative.impact import impacts, trade_off
from livepapers.performative.learners import learn
from livepapers.performative.logs import ForecastLog, read_log
from livepapers.performative.maps import world_map
from livepapers.performative.model import Scenario
from livepapers.performative.simulation import dither_plan, simulate_log
from livepapers.performative.solver import Solution, solve

__all__ = [
    "Fit",
    "ForecastLog",
    "Scenario",
    "Solution",
    "compare_estimators",
    "dither_plan",
    "fit",
    "impacts",
    "learn",
    "read_log",
    "simulate_log",
    "solve",
    "trade_off",
    "world_map",
]
