"""Our rules for reading work activities in O*NET data: decision share and the reach of an AI."""

from collections.abc import Iterable
from statistics import fmean

_PHYSICAL = ("4.A.3.a.", "4.A.3.b.4.", "4.A.3.b.5.", "4.A.1.b.2.", "4.A.4.a.5.")

# Short labels of our own for the general work activities, which stand in for skills in a sketch.
LABELS = {
    "4.A.1.a.1": "Gathering information",
    "4.A.1.a.2": "Watching processes",
    "4.A.1.b.1": "Identifying things",
    "4.A.1.b.2": "Inspecting and testing",
    "4.A.1.b.3": "Estimating",
    "4.A.2.a.1": "Judging quality",
    "4.A.2.a.2": "Handling information",
    "4.A.2.a.3": "Checking compliance",
    "4.A.2.a.4": "Analysing",
    "4.A.2.b.1": "Deciding",
    "4.A.2.b.2": "Creating and designing",
    "4.A.2.b.3": "Keeping up to date",
    "4.A.2.b.4": "Setting strategy",
    "4.A.2.b.5": "Scheduling",
    "4.A.2.b.6": "Planning work",
    "4.A.3.a.1": "Physical work",
    "4.A.3.a.2": "Handling objects",
    "4.A.3.a.3": "Running machines",
    "4.A.3.a.4": "Driving",
    "4.A.3.b.1": "Computer work",
    "4.A.3.b.2": "Technical drafting",
    "4.A.3.b.4": "Mechanical repair",
    "4.A.3.b.5": "Electronic repair",
    "4.A.3.b.6": "Documenting",
    "4.A.4.a.1": "Explaining",
    "4.A.4.a.2": "Talking with colleagues",
    "4.A.4.a.3": "Talking with outsiders",
    "4.A.4.a.4": "Building relationships",
    "4.A.4.a.5": "Caring for people",
    "4.A.4.a.6": "Selling",
    "4.A.4.a.7": "Negotiating",
    "4.A.4.a.8": "Serving the public",
    "4.A.4.b.1": "Coordinating people",
    "4.A.4.b.2": "Building teams",
    "4.A.4.b.3": "Teaching",
    "4.A.4.b.4": "Directing staff",
    "4.A.4.b.5": "Coaching",
    "4.A.4.b.6": "Advising",
    "4.A.4.c.1": "Administration",
    "4.A.4.c.2": "Hiring",
    "4.A.4.c.3": "Managing resources",
}


def general(detailed: str) -> str:
    """The general work activity above a detailed one, in either numbering scheme."""
    return ".".join(detailed.split(".")[:5])


def decision_share(activities: Iterable[str]) -> float:
    """1 for mental processes, 0 for work output and communicating, ½ for the rest or for none."""

    def score(activity: str) -> float:
        if activity.startswith("4.A.2."):
            return 1.0
        return 0.0 if activity.startswith(("4.A.3.", "4.A.4.a.")) else 0.5

    return fmean([score(activity) for activity in set(activities)] or [0.5])


def reach(activities: Iterable[str]) -> float:
    """The share of a task's general activities that are not physical; ½ if it lists none."""
    within = [not f"{activity}.".startswith(_PHYSICAL) for activity in set(activities)]
    return fmean(within or [0.5])
