"""The presets, each in its own words. Their numbers are invented for illustration."""

from dataclasses import dataclass

from livepapers.performative.model import Scenario


@dataclass(frozen=True)
class Story:
    name: str
    scenario: Scenario | None  # None keeps whatever numbers are set
    forecaster: str
    prediction: str
    outcome: str
    period: str
    premise: str


STORIES = {
    "poll": Story(
        "Election poll",
        Scenario(0.15, 0.8, 0.02, 0.02),
        "pollster",
        "poll",
        "voters' support",
        "week",
        "Some voters back whoever the poll says is winning.",
    ),
    "drug": Story(
        "Drug efficacy",
        Scenario(0.2, 0.3, 0.1, 0.1),
        "drug maker",
        "efficacy figure",
        "patients' response rate",
        "month",
        "Patients who are told that a drug works respond to it more often: the placebo effect.",
    ),
    "credit": Story(
        "Credit default",
        Scenario(0.1, 0.6, -0.35, -0.3),
        "lender",
        "risk rating",
        "borrowers' default rate",
        "quarter",
        "Borrowers who are rated safe get cheaper loans, and so default less often.",
    ),
    "traffic": Story(
        "Traffic",
        Scenario(-0.6, 0.3, 0.2, 0.2, deployment="rapid"),
        "route planner",
        "jam forecast",
        "drivers' chance of a jam",
        "day",
        "Drivers who are warned of a jam take another road the next day.",
    ),
    "bank": Story(
        "Bank run",
        Scenario(0.45, 0.7, -0.05, 0.2),
        "risk analyst",
        "withdrawal forecast",
        "savers' withdrawal rate",
        "day",
        "Savers withdraw their money when they hear that others will.",
    ),
    "own": Story(
        "Your own",
        None,
        "forecaster",
        "prediction",
        "the outcome rate",
        "period",
        "A published prediction moves the rate that it predicts.",
    ),
}
