"""How a one-layer transformer learns even pairs and parity (Huang, Liang and Yang, ICML 2025)."""

from livepapers.parity.claims import measure_claims
from livepapers.parity.exports import curves, load_model, save_weights
from livepapers.parity.labelled import read_strings
from livepapers.parity.languages import Regex
from livepapers.parity.learnability import check_language
from livepapers.parity.margin import margin_path, max_margin
from livepapers.parity.model import Model
from livepapers.parity.settings import TASKS, Settings
from livepapers.parity.sweeps import sweep
from livepapers.parity.thoughts import compare_routes, think
from livepapers.parity.training import Run, train

__all__ = [
    "TASKS",
    "Model",
    "Regex",
    "Run",
    "Settings",
    "check_language",
    "compare_routes",
    "curves",
    "load_model",
    "margin_path",
    "max_margin",
    "measure_claims",
    "read_strings",
    "save_weights",
    "sweep",
    "think",
    "train",
]
