"""Six steps for a non-specialist."""

from collections.abc import Callable

from livepapers import parity
from livepapers.charts import Chart
from livepapers.parity import wording
from livepapers.parity.figures.margin import plane
from livepapers.parity.figures.one_string import breakdown
from livepapers.parity.figures.thoughts import chain_grid
from livepapers.parity.figures.training import accuracy, accuracy_of_several
from pages._tour import Step
from pages.parity_views.one_string import example
from pages.parity_views.player import show_player
from pages.parity_views.scenario import Scenario, trained

Shown = tuple[str, Chart | Callable[[], None]]
_WAITING: Shown = ("The figure will appear once the model has trained.", lambda: None)


def _with_run(show: Callable[[Scenario, parity.Run], Shown]) -> Callable[[Scenario], Shown]:
    return lambda scenario: show(scenario, run) if (run := trained(scenario.settings)) else _WAITING


def _watch(scenario: Scenario, run: parity.Run) -> Shown:
    caption = (
        "A tiny model sees strings of a and b with their answers, and is scored by its error, or "
        "loss. "
        f"{wording.answer(run)} Press Play."
    )
    return caption, lambda: show_player(run, height=235)


def _one_string(scenario: Scenario, run: parity.Run) -> Shown:
    model = run.model()
    tokens = model.accept(example(min(8, model.longest)))
    caption = "Each letter has a score, and attention decides how much that score counts. "
    return caption + wording.string_story(run, tokens, run.settings.steps), breakdown(model, tokens)


def _gap(scenario: Scenario, run: parity.Run) -> Shown:
    step = run.settings.steps
    best = parity.max_margin(run, step)
    caption = "Attention turns each string into a point, and the last layer draws a boundary. "
    return caption + wording.margin_story(run, step, best), plane(run, step, best)


def _fails(scenario: Scenario, run: parity.Run) -> Shown:
    caption = f"{wording.answer(run)} {wording.verdict_text(parity.check_language(run.settings))}"
    return caption, accuracy(run)


def _thinks(scenario: Scenario) -> Shown:
    if (run := trained(scenario.for_task("even_pairs"))) is None:
        return _WAITING
    chain = parity.think(run.model(), example(min(8, run.settings.longest)))
    caption = (
        "Take the model that compares the first and last letters. Let it write each answer down as "
        "a new letter, forget the oldest, and look again: a chain of thought. "
    )
    count = len(chain.thoughts)
    return caption + wording.chain_story(chain, count), chain_grid(chain, count)


def _limits(scenario: Scenario) -> Shown:
    last = trained(scenario.for_task("last_two_equal"), "par_own_run")
    first = trained(scenario.for_task("first_two_equal")) if last else None
    if last is None or first is None:
        return _WAITING
    caption = (
        f"Do the last two letters match? The model gets {wording.percent(last.accuracy[-1])} "
        f"right. Do the first two? It gets {wording.percent(first.accuracy[-1])}, because all it "
        "can do is compare with the last letter. The Your data tab checks your own rule before "
        "training."
    )
    return caption, accuracy_of_several([last, first])


STEPS = [
    Step("Watch a model discover a rule", {}, _with_run(_watch)),
    Step("It answers by looking in the right place", {}, _with_run(_one_string)),
    Step("Training opens a gap between yes and no", {}, _with_run(_gap)),
    Step("Counting defeats it", {"par_task": "parity"}, _with_run(_fails)),
    Step("Thinking step by step rescues it", {}, _thinks),
    Step("Rules that look alike can be far apart", {}, _limits),
]
