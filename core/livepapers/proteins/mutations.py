"""What a mutation does to a protein's latents."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from Bio.SeqUtils import seq1
from scipy import sparse

from livepapers.errors import InputError, quote
from livepapers.progress import Progress, portion, silent
from livepapers.proteins.alignment import identity, match_positions
from livepapers.proteins.probes import Probe
from livepapers.proteins.sequences import clean_sequence, parse_sequences

if TYPE_CHECKING:
    from livepapers.proteins.lens import Lens

_SUBSTITUTION = re.compile(r"(?:p\.)?([a-z]|[a-z]{3})(\d{1,9})([a-z]|[a-z]{3})", re.IGNORECASE)
MIN_IDENTITY = 0.5


@dataclass(frozen=True, eq=False)
class Comparison:
    """`change` is variant minus wild type, by wild-type position. Insertions join the left."""

    variant: str
    edits: tuple[str, ...]
    sites: tuple[int, ...]  # 1-based wild-type positions of the edits
    before: sparse.csr_array
    after: sparse.csr_array
    change: sparse.csr_array

    def latents(self) -> pd.DataFrame:
        """Each changed latent's largest change and where it is, the largest first."""
        entries = self.change.tocoo()
        table = pd.DataFrame(
            {"latent": entries.col, "change": entries.data, "position": entries.row + 1}
        )
        largest = table.iloc[np.argsort(-np.abs(entries.data), kind="stable")].drop_duplicates(
            "latent"
        )
        largest = largest.set_index("latent")
        return largest.assign(net_change=self.change.sum(0)[largest.index.to_numpy()])

    def probe_changes(self, probes: Mapping[str, Probe]) -> pd.DataFrame:
        """For each probe, its leading output and the output that moves most."""
        rows = []
        for probe in probes.values():
            before, after = probe.summary(self.before), probe.summary(self.after)
            for output in dict.fromkeys(
                [int(before.argmax()), int(np.abs(after - before).argmax())]
            ):
                step = after[output] - before[output]
                change = (
                    f"{100 * step:+.1f} points" if probe.classes else f"{step:+.2g} {probe.unit}"
                )
                name = probe.classes[output] if probe.classes else "Prediction"
                rows.append(
                    (
                        probe.title,
                        name,
                        probe.describe(before[output]),
                        probe.describe(after[output]),
                        change,
                    )
                )
        return pd.DataFrame(rows, columns=["Probe", "Output", "Wild type", "Variant", "Change"])


def apply_mutations(sequence: str, text: str) -> str:
    """The variant in `text`: substitutions such as "A23V, G40D", or a whole sequence."""
    words = [word for word in re.split(r"[\s,;/+:]+", text.strip()) if word]
    if not words:
        raise InputError("Type a mutation such as A23V, or paste a variant sequence.")
    numbered = words[0].isdigit() or (words[0].isalpha() and len(words[0]) >= 10)
    if text.lstrip().startswith(">") or not re.search(r"\d", text) or numbered:
        records = parse_sequences(text, "The variant")
        if len(records) > 1:
            raise InputError(f"The variant holds {len(records):,} records; give one at a time.")
        return records[0].sequence
    letters, seen = list(sequence), set()
    for word in words:
        match = _SUBSTITUTION.fullmatch(word)
        if match is None:
            raise InputError(
                f"{quote(word)} is not a mutation. Write the old letter, the position and the new "
                "letter, as in A23V."
            )
        old, position, new = _letter(match[1], word), int(match[2]), _letter(match[3], word)
        if not 1 <= position <= len(sequence):
            raise InputError(
                f"{word}: position {position:,} is outside this protein, which has "
                f"{len(sequence):,} residues."
            )
        if sequence[position - 1] != old:
            raise InputError(
                f"{word}: position {position:,} holds {sequence[position - 1]}, not {old}. "
                "Positions count from 1 along the sequence shown, whatever a PDB file numbers them."
            )
        if position in seen:
            raise InputError(f"{word}: position {position:,} is mutated twice.")
        seen.add(position)
        letters[position - 1] = new
    return "".join(letters)


def _letter(code: str, word: str) -> str:
    letter = code.upper() if len(code) == 1 else str(seq1(code, undef_code="J"))
    if letter in ("J", "*"):  # "*" is Ter, a stop
        raise InputError(
            f"{word}: {quote(code)} is not an amino acid. For a deletion or an early stop, "
            "paste the variant sequence."
        )
    return letter


def compare_variant(
    lens: "Lens", sequence: str, mutations: str, progress: Progress = silent
) -> Comparison:
    """`mutations` is substitutions such as "A23V G40D", or a whole variant sequence."""
    wild = clean_sequence(sequence)[0]
    variant = apply_mutations(wild, mutations)
    few_edits = len(variant) == len(wild) and (
        bool(re.search(r"[a-zA-Z]\d+[a-zA-Z]", mutations.partition(">")[0]))
        or sum(map(str.__ne__, wild, variant)) <= 3
    )
    positions = np.arange(len(wild)) if few_edits else match_positions(variant, wild)
    if not few_edits and (same := identity(variant, wild, positions)) < MIN_IDENTITY:
        raise InputError(
            f"The variant is only {same:.0%} identical to this protein; a comparison needs "
            f"{MIN_IDENTITY:.0%}."
        )
    before = lens.sparse_activations(wild, portion(progress, 0, 0.5))
    after = lens.sparse_activations(variant, portion(progress, 0.5, 1))
    homes = np.maximum.accumulate(positions).clip(min=0)
    onto_wild = sparse.csr_array(
        (np.ones(len(variant), np.float32), (homes, np.arange(len(variant)))),
        (len(wild), len(variant)),
    )

    edits = [
        (at, f"{wild[at]}{at + 1}{new}")
        for new, at in zip(variant, positions, strict=True)
        if at >= 0 and wild[at] != new
    ]
    edits += [
        (at, f"{wild[at]}{at + 1}del") for at in np.setdiff1d(np.arange(len(wild)), positions)
    ]
    edits += [(homes[n], f"{homes[n] + 1}ins{variant[n]}") for n in np.flatnonzero(positions < 0)]
    edits.sort(key=lambda edit: edit[0])
    sites = tuple(dict.fromkeys(int(at) + 1 for at, _ in edits))
    return Comparison(
        variant, tuple(text for _, text in edits), sites, before, after, onto_wild @ after - before
    )
