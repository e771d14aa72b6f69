"""Independently computed answers for this model. They are not figures from the paper."""

import json
from pathlib import Path

from livepapers.performative import Scenario

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))


def scenario_of(case):
    numbers = (case[name] for name in ("alpha", "lambda", "pi", "p0", "gamma"))
    return Scenario(*numbers, case.get("T"), case["deployment"])
