"""A paper's claim, measured for the current scenario."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    """`holds` is None where the scenario cannot test the claim. All text is plain text."""

    statement: str
    measured: str
    holds: bool | None
    as_reported: bool = False  # known from a summary of the paper, not from the paper itself

    @property
    def verdict(self) -> str:
        if self.holds is None:
            return "Not testable at these settings"
        return "Holds" if self.holds else "Not seen at these settings"
