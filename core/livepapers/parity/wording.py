"""Results in plain sentences."""

import numpy as np

from livepapers.parity.languages import LabelledStrings
from livepapers.parity.learnability import Verdict
from livepapers.parity.margin import MaxMargin
from livepapers.parity.model import TIE
from livepapers.parity.settings import Settings
from livepapers.parity.strings import Tokens, decode
from livepapers.parity.tasks import COMPLETE_UP_TO, SAMPLE_PER_LENGTH, is_sampled, labels_for
from livepapers.parity.thoughts import Chain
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
            f"the more common answer scores {percent(run.held_out.baseline)}"
        )
    elif run.solved_at is not None:
        rest = f"and its loss falls from {run.loss[0]:.3g} to {run.loss[-1]:.2g}"
    else:
        rest = f"where always giving the more common answer scores {percent(run.training.baseline)}"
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


def string_story(run: Run, tokens: Tokens, step: int) -> str:
    """How the model at `step` reaches its answer for one string."""
    model, settings = run.model(step), run.settings
    attention, output = model.attention(tokens[None])[0], model.outputs(tokens[None])[0]
    label = labels_for(settings, tokens[None])[0]
    leaders = np.flatnonzero(attention > attention.max() - 1e-9)
    looks = f"gives position {leaders[0] + 1} the most attention, {attention.max():.0%}"
    if len(leaders) > 1:
        looks = f"has no favourite: {len(leaders)} positions get {attention.max():.0%} each"
    if abs(output) <= TIE:
        outcome = "The votes add up to zero, a tie, which counts as wrong."
    else:
        judged = "which is right" if label * output > 0 else "which is wrong"
        outcome = (
            f"The votes add up to T = {output:+.3g}, so it says {'yes' if output > 0 else 'no'}, "
            f"{judged if label else 'for a string that your table does not list'}."
        )
    if settings.task == "parity_cot":
        position = settings.compared_position(len(tokens))
        outcome += f" At this length its job is to say whether letter {position} matches the last."
    return f"Reading {decode(tokens)} at step {step:,}, the model {looks}. {outcome}"


def chain_story(chain: Chain, shown: int) -> str:
    """What the first `shown` thoughts amount to."""
    thoughts, correct = chain.thoughts[:shown], chain.correct_thoughts[:shown]
    wrong = sum(written != right for written, right in zip(thoughts, correct, strict=True))
    text = f"For {chain.string} it writes {thoughts}"
    if shown < len(chain.thoughts):
        text += (
            f" so far. Thought {shown} should say whether the last letter and the first {shown} "
            f"hold an even (a) or odd (b) number of b's: {correct[-1]}."
        )
    else:
        said, truth = ("even" if even else "odd" for even in (chain.says_even, chain.is_even))
        text += (
            f". The last thought, {thoughts[-1]}, means that the number of b's is {said}. "
            f"It is {chain.string.count('b')}, so that is {'right' if said == truth else 'wrong'}."
        )
    if chain.flipped and chain.flipped <= shown:
        text += f" With thought {chain.flipped} flipped, {wrong} of {shown} thoughts are wrong."
    return text


def margin_story(run: Run, step: int, best: MaxMargin | None) -> str:
    index = run.index(step)
    right = f"It gets {percent(run.accuracy[index])} right."
    if best is None:
        return f"At step {step:,} the model's yes and no points have no gap between them. {right}"
    text = f"At step {step:,} a gap of {1 / best.norm:.2g} on each side separates yes from no"
    if run.u[index].any():
        angle = np.degrees(np.arccos(min(1.0, best.cosine(run.u[index]))))
        text += f", and the model's boundary is {angle:.0f}° from the one with the widest margin"
    return f"{text}. {right}"


def caveats(run: Run) -> list[str]:
    """What a reader should know about the strings that a run used."""
    settings = run.settings
    found = list(settings.task.notices) if isinstance(settings.task, LabelledStrings) else []
    if settings.held_out and not run.held_out:
        found.append("No length has enough strings to hold out this share, so all are trained on.")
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
            f"This model provably cannot learn it: no weights get all strings of length "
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
