"""The report, the notebook code, and what a link cannot carry."""

from dataclasses import fields

from livepapers import parity
from livepapers.parity import wording
from livepapers.parity.figures import margin, training
from livepapers.parity.languages import LabelledStrings
from livepapers.reports import Report
from pages.parity_views.scenario import Scenario

_ALWAYS_SHOWN = ("max_length", "eta", "lam", "t0", "steps")


def report(scenario: Scenario) -> Report:
    settings = scenario.settings
    run = parity.train(settings)  # the session's copy is out of this thread's reach
    charts = [
        training.learning_curves(run, scenario.pinned, height=340),
        training.accuracy(run),
        training.weights(run),
        margin.plane(run, settings.steps, parity.max_margin(run, settings.steps)),
    ]
    caveats = [
        *wording.caveats(run),
        "The model and the claims marked as reported come from a summary of the paper. Every "
        "threshold is ours, and a claim that is not seen here is not thereby refuted.",
    ]
    if scenario.own_language:
        caveats.insert(0, wording.verdict_text(parity.check_language(settings)))
    assumptions = wording.assumptions(settings) | {
        "Rule": f"Say yes if {settings.language.rule}",
        "Model": "One attention layer and one linear layer, on one-hot embeddings",
        "Training": "Full-batch gradient descent on the sum over lengths of the mean logistic loss",
        "Accuracy": "Over all strings, with an output of zero counted as wrong",
        "Engine": run.engine.capitalize(),
    }
    if scenario.pinned:
        pinned = wording.assumptions(scenario.pinned.settings).items()
        assumptions["Pinned run"] = "; ".join(f"{name}: {value}" for name, value in pinned)
    return Report(wording.answer(run), charts, assumptions, parity.measure_claims(run), caveats)


def notebook(scenario: Scenario) -> str:
    settings, task = scenario.settings, repr(scenario.settings.task)
    if isinstance(settings.task, parity.Regex):
        task = f"parity.Regex({settings.task.pattern!r})"
    elif isinstance(settings.task, LabelledStrings):
        task = f"parity.read_strings({settings.task.title!r})"
    arguments = [f"task={task}"] + [
        f"{field.name}={value!r}"
        for field in fields(settings)[1:]
        if (value := getattr(settings, field.name)) != field.default or field.name in _ALWAYS_SHOWN
    ]
    return (
        "from livepapers import parity\n\n"
        f"settings = parity.Settings({', '.join(arguments)})\n"
        "run = parity.train(settings)\n"
        "print(run.loss[-1], run.accuracy[-1], run.solved_at)"
    )


def unlinked(scenario: Scenario) -> str | None:
    notes = []
    if isinstance(scenario.settings.task, LabelledStrings):
        notes.append("A link cannot carry your table. Send the file with it, or send the report.")
    if scenario.pinned:
        notes.append("The pinned run is not in the link, but it is in the report.")
    return " ".join(notes) or None
