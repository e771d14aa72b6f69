"""One training run's settings."""

from dataclasses import dataclass

from livepapers.errors import check_choice, check_range, check_seed
from livepapers.parity.languages import BUILT_IN, LabelledStrings, Language, Regex
from livepapers.parity.strings import LONGEST

Task = str | Regex | LabelledStrings
TASKS = ("parity_cot", *BUILT_IN)
PAPER_TASKS = ("even_pairs", "parity", "parity_cot")
MAX_STEPS = 1_000_000


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's experiment, as reported.

    `task` is a name from `TASKS`, a `Regex`, or a table from `read_strings`. Training uses the
    lengths 1 to `max_length`, or a table's own. "parity_cot" takes inputs of `max_length // 2 + 1`
    letters, the most that fit together with their thoughts.
    """

    task: Task = "even_pairs"
    max_length: int = 6
    eta: float = 0.1  # the step size
    lam: float = 2.0  # divides attention scores, and multiplies their step in phase 1
    t0: int = 100  # the length of phase 1
    steps: int = 2000
    regulariser: bool = True  # "parity_cot" also trains on even pairs, for shorter strings
    start_scale: float = 0.0  # standard deviation of the starting weights
    held_out: float = 0.0  # share of each length's strings that is kept for testing
    freeze_attention: bool = False  # hold W fixed in phase 2
    seed: int = 0  # for the start, the held-out strings and any sample

    def __post_init__(self) -> None:
        if not isinstance(self.task, Regex | LabelledStrings):
            check_choice("task", self.task, TASKS)
        check_range("max_length", self.max_length, 2, LONGEST, whole=True)
        check_range("eta", self.eta, 0.0001, 1000)
        check_range("lam", self.lam, 0.01, 10_000)
        check_range("t0", self.t0, 0, MAX_STEPS, whole=True)
        check_range("steps", self.steps, 0, MAX_STEPS, whole=True)
        check_range("start_scale", self.start_scale, 0, 10)
        check_range("held_out", self.held_out, 0, 0.95)
        check_seed(self.seed)
        check_choice("regulariser", self.regulariser, (True, False))
        check_choice("freeze_attention", self.freeze_attention, (True, False))

    @property
    def language(self) -> Language:
        if isinstance(self.task, str):
            return BUILT_IN["parity" if self.task == "parity_cot" else self.task]
        return self.task

    @property
    def input_length(self) -> int:
        """L0: the length of the strings whose parity a chain of thought is trained to find."""
        return int(self.max_length) // 2 + 1

    @property
    def lengths(self) -> tuple[int, ...]:
        """The lengths of the training strings, in order."""
        if isinstance(self.task, LabelledStrings):
            return tuple(group.length for group in self.task.examples)
        if self.task == "parity_cot":
            shortest = 1 if self.regulariser else self.input_length
            return tuple(range(shortest, 2 * self.input_length - 1))
        return tuple(range(1, self.max_length + 1))

    @property
    def longest(self) -> int:
        return self.lengths[-1]

    @property
    def collapsible(self) -> bool:
        """Whether the collapsed engine is exact: a paper task, from zero, on every string."""
        return self.task in PAPER_TASKS and not self.start_scale and not self.held_out

    def compared_position(self, length: int) -> int:
        """r: even pairs and each thought ask whether letter r (from 1) matches the last."""
        return max(1, length - self.input_length + 1) if self.task == "parity_cot" else 1


def suggested_steps(task: Task, max_length: int) -> int:
    """Enough steps, at the reported rates, to see how a run ends."""
    if task == "parity_cot" and max_length >= 8:
        return 1000 * (max_length // 2 + 1)
    short = Settings(task, max_length).longest <= 8
    return 15_000 if task not in PAPER_TASKS and short else 2000
