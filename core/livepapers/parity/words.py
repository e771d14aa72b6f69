"""Results in plain sentences."""

from livepapers.parity.languages import LabelledStrings
from livepapers.parity.learnability import Verdict
from livepapers.parity.settings import Settings
from livepapers.parity.tasks import COMPLETE_UP_TO, SAMPLE_PER_LENGTH, is_sampled
from livepapers.parity.training import Run


def percent(share: float) -> str:
    """Never "100%" for less than all."""
    return "100%" if share >= 1 else f"{min(share, 0.999):.1%}"


def task_title(settings: Settings) -> str:
    thinks = settings.task == "parity_cot"
    return "Parity with a chain of thought" if thinks else settings.language.title


def answer(run: Run) -> str:
    """What happened, in one sentence."""
    settings, steps = run.settings, f"{run.settings.steps:,} steps"
    asked = f"Asked whether {settings.language.rule}"
    if isinstance(settings.task, LabelledStrings):
        asked = f"Trained on {settings.task.title}"
    elif settings.task == "parity_cot":
        asked = f"Taught to think through the parity of {settings.input_length} letters"
    if run.diverged:
        return (
            f"Training diverged: in {steps} of size {settings.eta:g} the loss rose from "
            f"{run.loss[0]:.3g} to {run.loss[-1]:.3g}, so try a smaller step size."
        )
    if not (run.u.any() or run.W.any()) and settings.steps:
        return (
            f"{asked}, the model never moves: at zero weights the strings' pulls cancel exactly, "
            f"so the loss stays at {run.loss[-1]:.3g}."
        )
    strings = f"{_count(run)} {'training ' * bool(run.held_out)}strings"
    if run.solved_at is not None:
        result = f"gets all {strings} right from step {run.solved_at:,} on"
    else:
        result = f"gets {percent(run.accuracy[-1])} of {strings} right after {steps}"
    if run.held_out:
        rest = (
            f"and {percent(run.held_out.accuracy[-1])} of those held out, where always giving "
            f"the commoner answer scores {percent(run.held_out.baseline)}"
        )
    elif run.solved_at is not None:
        rest = f"and its loss falls from {run.loss[0]:.3g} to {run.loss[-1]:.2g}"
    else:
        rest = f"where always giving the commoner answer scores {percent(run.training.baseline)}"
    return f"{asked}, the model {result}, {rest}."


def _count(run: Run) -> str:
    if run.settings.collapsible:
        count = sum(2**length for length in run.settings.lengths)
    else:
        count = sum(len(group.labels) for group in run.examples)
    if count >= 10**9:
        digits, power = f"{count:.1e}".split("e+")
        return (
            f"{digits} × 10{str(int(power)).translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"
        )
    return f"{count:,}"


def caveats(settings: Settings) -> list[str]:
    """Where a run's strings are not simply all of them."""
    found = []
    if not settings.collapsible and is_sampled(settings):
        found.append(
            f"Past {COMPLETE_UP_TO} letters there are too many strings to list, so this run uses "
            f"at most {SAMPLE_PER_LENGTH} random strings of each length. Accuracy is on those, "
            "with each length weighted by how many strings it has."
        )
    if settings.task == "parity_cot" and settings.max_length % 2:
        found.append(
            f"Inputs of {settings.input_length} letters and their thoughts fill "
            f"{settings.longest} positions, so length {settings.max_length} is not used."
        )
    return found


def verdict_text(verdict: Verdict) -> str:
    if verdict.impossible_at is not None:
        return (
            f"This model provably cannot learn it: no weights get every string of length "
            f"{verdict.impossible_at} right."
        )
    checked = "the sampled strings of each" if verdict.sampled else "each"
    return (
        f"Nothing rules it out: taken alone, {checked} length up to {verdict.checked_up_to} can be "
        "fitted. That is no promise, since all lengths share one linear layer."
    )


def assumptions(settings: Settings) -> dict[str, str]:
    """Every setting, by the name that the page gives it."""
    start = f"Normal, standard deviation {settings.start_scale:g}"
    listed = {
        "Task": task_title(settings),
        "Longest string": str(settings.longest),
        "Step size η": f"{settings.eta:g}",
        "Attention scale λ": f"{settings.lam:g}",
        "Phase 1 steps t₀": f"{settings.t0:,}",
        "Training steps": f"{settings.steps:,}",
        "Start": start if settings.start_scale else "All weights zero",
        "Held out": f"{settings.held_out:.0%}",
        "Attention in phase 2": "Held fixed" if settings.freeze_attention else "Trained",
        "Seed": str(settings.seed),
    }
    if settings.task == "parity_cot":
        listed["Even-pairs regulariser"] = "On" if settings.regulariser else "Off"
    return listed
