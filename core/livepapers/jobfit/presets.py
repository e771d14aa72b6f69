"""Ready-made roles and workers. They are our choices; none is the paper's."""

import math
from functools import cache

from livepapers.errors import check_choice
from livepapers.jobfit.noise import TruncatedNormal
from livepapers.jobfit.occupations import shipped_tasks
from livepapers.jobfit.roles import Role, Skill, Task
from livepapers.jobfit.workers import Constant, Linear, Worker

# A skill's variance (0.013 for people, 0.029 for a 2022 model) is shared by its two subskills.
_HUMAN_NOISE, _AI_NOISE = TruncatedNormal(math.sqrt(0.0065)), TruncatedNormal(math.sqrt(0.0145))
HUMAN = Worker(Linear(0.22, noise=_HUMAN_NOISE), Linear(0.22, noise=_HUMAN_NOISE))
GENAI_2022 = Worker(Linear(0.08, noise=_AI_NOISE), Linear(0.08, noise=_AI_NOISE))
ASSISTANT = Worker(GENAI_2022.decision, Constant(0.8, _AI_NOISE))

EXAMPLES = ("programmer", "programmer_preset", "ladder")

# Name, level and weight from the O*NET 29.0 Database; decision share by our rule, then as a preset.
_PROGRAMMER_SKILLS = (
    ("Coordination", 0.41, 0.50, 0.33, 0.0),
    ("Social Perceptiveness", 0.43, 0.53, 0.25, 0.0),
    ("Mathematics", 0.45, 0.53, 0.75, 1.0),
    ("Monitoring", 0.45, 0.50, 0.42, 1.0),
    ("Time Management", 0.45, 0.53, 0.75, 1.0),
    ("Writing", 0.46, 0.56, 0.30, 0.4),
    ("Active Learning", 0.46, 0.53, 0.60, 0.4),
    ("Judgment and Decision Making", 0.46, 0.56, 0.69, 0.7),
    ("Systems Analysis", 0.46, 0.60, 0.62, 0.6),
    ("Speaking", 0.48, 0.53, 0.28, 0.0),
    ("Reading Comprehension", 0.50, 0.60, 0.60, 1.0),
    ("Quality Control Analysis", 0.50, 0.63, 0.17, 0.3),
    ("Systems Evaluation", 0.52, 0.53, 0.83, 1.0),
    ("Operations Analysis", 0.54, 0.53, 0.50, 0.6),
    ("Critical Thinking", 0.55, 0.69, 0.54, 0.6),
    ("Complex Problem Solving", 0.55, 0.69, 0.50, 0.7),
    ("Active Listening", 0.57, 0.69, 0.35, 0.0),
    ("Programming", 0.70, 0.94, 0.0, 0.4),
)
_SUPERVISING, _TEACHING = (0, 1, 3, 4, 5, 6, 9, 14, 16), (0, 1, 3, 5, 6, 7, 9, 10, 14, 16)
# Task id, weight (2 for a core task) and the rows above that it needs.
_PROGRAMMER_TASKS = (
    (1273, 2, (8, 10, 14, 15, 17)),
    (1267, 2, (8, 10, 11, 14, 15, 17)),
    (1272, 2, (14,)),
    (1270, 2, (8, 10, 14, 15, 17)),
    (1271, 2, (5, 9, 16)),
    (1268, 2, (11, 14)),
    (1276, 2, (14,)),
    (1269, 2, (5,)),
    (1278, 2, (5, 9, 16)),
    (1277, 2, (11, 14)),
    (1274, 2, (5,)),
    (1275, 2, (11, 14)),
    (1279, 2, _SUPERVISING),
    (1281, 1, _TEACHING),
    (21049, 1, (14,)),
    (21050, 1, _TEACHING),
    (1280, 1, _SUPERVISING),
)


@cache
def example_role(name: str = "programmer") -> Role:
    """ "programmer", "programmer_preset" (other decision shares) or "ladder" (20 test skills)."""
    check_choice("The example", name, EXAMPLES)
    return _ladder() if name == "ladder" else _programmer(preset=name == "programmer_preset")


def _programmer(preset: bool) -> Role:
    skills = tuple(
        Skill(name, level, shares[preset], weight)
        for name, level, weight, *shares in _PROGRAMMER_SKILLS
    )
    shipped = shipped_tasks("15-1251.00")
    # Every task is in reach. The general rule would count testing software as physical inspection.
    tasks = tuple(
        Task(shipped[id_][0], tuple(skills[j].name for j in rows), weight, 1.0, shipped[id_][1])
        for id_, weight, rows in _PROGRAMMER_TASKS
    )
    shares = "preset decision shares" if preset else "decision shares by our rule"
    source = f"Case study: ratings from the O*NET 29.0 Database, {shares}, every task in reach"
    return Role("Computer Programmers", skills, tasks, source)


def _ladder() -> Role:
    """Decision difficulty climbs evenly while action difficulty falls."""
    names = [f"Rung {j + 1}" for j in range(20)]
    skills = tuple(Skill(name, 1.0, (j + 0.5) / 20) for j, name in enumerate(names))
    tasks = tuple(
        Task(f"Task {i + 1}", tuple(names[(i + step) % 20] for step in range(3))) for i in range(20)
    )
    return Role("Ladder", skills, tasks, "A made-up job of 20 evenly spaced skills")
