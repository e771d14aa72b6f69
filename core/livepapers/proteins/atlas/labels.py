"""Turning evidence into a label. A latent that passes no test stays unexplained."""

from collections.abc import Sequence

import pandas as pd

from livepapers.proteins.atlas.entries import AMINO_ACID, FAMILY, STRUCTURE
from livepapers.proteins.atlas.evidence import KINDS, Tally
from livepapers.proteins.atlas.store import MATCH, PARTIAL, SPECIFIC_F1, UNEXPLAINED

MATCH_F1 = 0.5  # InterPLM's bar
PARTIAL_PRECISION = 0.8  # ours: the latent covers part of a concept, and little else
PARTIAL_HITS = 20
PARTIAL_RECALL = 0.01  # below it, the latent is some motif that happens to lie within the concept
# A latent that is always on scores a high F1 on a common concept such as coil.
MIN_LIFT = 1.5


def collect_evidence(tallies: Sequence[Tally]) -> pd.DataFrame:
    """Each latent's best concept of each kind, with the grade that its held-out scores earn."""
    parts = []
    for tally in tallies:
        best = tally.best("latent")
        bar = SPECIFIC_F1 if tally.kind == FAMILY else MATCH_F1
        informative = best["precision"] >= MIN_LIFT * best["base_rate"]
        best["grade"] = ""
        best.loc[informative & (best["f1"] > MATCH_F1), "grade"] = PARTIAL
        best.loc[informative & (best["f1"] > bar), "grade"] = MATCH
        if tally.kind != FAMILY:
            precise = tally.best("latent", PARTIAL_PRECISION).assign(grade=PARTIAL)
            confirmed = (
                (precise["precision"] >= PARTIAL_PRECISION)
                & (precise["precision"] >= MIN_LIFT * precise["base_rate"])
                & (precise["hits"] >= PARTIAL_HITS)
                & (precise["recall"] >= PARTIAL_RECALL)
            )
            graded = best["grade"] != ""
            best = pd.concat([best[graded], precise[confirmed], best[~graded]])
        parts.append(best.drop_duplicates("latent"))
    evidence = pd.concat(parts).drop(columns=["chosen_f1", "hits"])
    return evidence.sort_values("latent", kind="stable", ignore_index=True)


def choose_labels(evidence: pd.DataFrame, latents: int) -> pd.DataFrame:
    """One row a latent. A match beats a partial one; then the order of `KINDS` decides."""
    graded = evidence[evidence["grade"] != ""]
    rank = (graded["grade"] == PARTIAL) * len(KINDS) + graded["kind"].map(KINDS.index).astype(int)
    chosen = graded.loc[rank.sort_values(kind="stable").index].drop_duplicates("latent")
    chosen = chosen.assign(
        label=[_wording(row.kind, row.concept, row.grade) for row in chosen.itertuples()]
    )
    labels = chosen.set_index("latent")[["label", "kind", "grade", "f1", "threshold"]].reindex(
        range(latents)
    )
    return labels.fillna(
        {"label": "Unexplained", "kind": UNEXPLAINED, "grade": "", "threshold": 0.0}
    )


def _wording(kind: str, concept: str, grade: str) -> str:
    if grade == MATCH:
        return concept
    if kind == AMINO_ACID:
        return f"Some {concept.lower()}s"
    if kind == STRUCTURE:
        return f"Some {concept.lower()} residues"
    return f"{concept}, loosely" if kind == FAMILY else f"{concept}, in part"
