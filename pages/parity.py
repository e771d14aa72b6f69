"""The parity lab: watch a one-layer transformer learn, and retrain it with a slider."""

from pages._lab import run_lab
from pages.parity_views import (
    chain_of_thought,
    claims,
    margin,
    method,
    one_string,
    scenario,
    share,
    sweep,
    tour,
    training,
    your_data,
)

run_lab(
    "parity",
    controls=scenario.controls,
    answer=scenario.answer,
    views={
        "Training": training.show,
        "One string": one_string.show,
        "Chain of thought": chain_of_thought.show,
        "Margin": margin.show,
        "Sweep": sweep.show,
        "Your data": your_data.show,
        "Claims": claims.show,
        "Method": method.show,
    },
    tour=tour.STEPS,
    report=share.report,
    notebook=share.notebook,
    unlinked=share.unlinked,
)
