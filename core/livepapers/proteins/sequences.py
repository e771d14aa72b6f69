"""Protein sequences as people paste and save them.

Biopython's FASTA readers take no bare sequence and report no positions, hence a reader of our own.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from livepapers.errors import InputError, quote
from livepapers.files import Source, decode_text, read_bytes, source_name

MAX_RESIDUES = 40_000
MAX_RECORDS = 1_000_000
AMINO_ACIDS = {
    "A": "Alanine",
    "C": "Cysteine",
    "D": "Aspartate",
    "E": "Glutamate",
    "F": "Phenylalanine",
    "G": "Glycine",
    "H": "Histidine",
    "I": "Isoleucine",
    "K": "Lysine",
    "L": "Leucine",
    "M": "Methionine",
    "N": "Asparagine",
    "P": "Proline",
    "Q": "Glutamine",
    "R": "Arginine",
    "S": "Serine",
    "T": "Threonine",
    "V": "Valine",
    "W": "Tryptophan",
    "Y": "Tyrosine",
}
# Digits count as numbering at the end of a line or of a block, not inside a run of letters.
_NUMBERING = re.compile(r"(?<!\S)\d+[.:)]?|\d+(?!\S)")
_BLANKS = re.compile(r"[\s\u200b\ufeff]+")
_GAPS = re.compile(r"[-.–—]")
_NOT_A_RESIDUE = re.compile(r"[^A-IK-Za-ik-z]")


@dataclass(frozen=True)
class Record:
    id: str
    sequence: str
    description: str = ""
    notices: tuple[str, ...] = ()


def read_sequences(path: Source, name: str | None = None) -> list[Record]:
    """The records of a FASTA file (gzipped or not), or of a file holding one bare sequence."""
    name = source_name(path, name)
    return parse_sequences(decode_text(read_bytes(path, name), name), name)


def parse_sequences(text: str, name: str = "The text") -> list[Record]:
    """Records from FASTA text or a bare sequence. Repeated ids get a numeric suffix."""
    if text.count(">") > MAX_RECORDS:
        raise InputError(f"{name} has more than {MAX_RECORDS:,} records, the limit. Split it.")
    text = "\n" + text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    if ";" in text or "#" in text:
        text = re.sub(r"\n[^\S\n]*[;#].*", "", text)
    before, *blocks = re.split(r"\n[^\S\n]*>", text)
    if not blocks:
        if not before.strip():
            raise InputError(f"{name} is empty. Give a protein sequence, or FASTA records.")
        blocks = ["sequence\n" + before]
    elif before.strip():
        raise InputError(
            f"{name} has text before its first '>' line: {quote(before.strip())}. "
            "Remove it, or give it a '>name' line of its own."
        )
    records: dict[str, Record] = {}
    repeats: Counter[str] = Counter()
    for number, block in enumerate(blocks, 1):
        header, _, body = block.partition("\n")
        given, description = [*header.split(maxsplit=1), "", ""][:2]
        given = unique = given or f"record_{number}"
        sequence, notices = clean_sequence(body, f"{name}, record {number} ({quote(given)})")
        while unique in records:
            repeats[given] += 1
            unique = f"{given}_{repeats[given] + 1}"
        if unique != given:
            notices += (f"The name {quote(given)} is repeated, so this record is {quote(unique)}.",)
        records[unique] = Record(unique, sequence, description.strip(), notices)
    return list(records.values())


def clean_sequence(text: str, place: str = "The sequence") -> tuple[str, tuple[str, ...]]:
    """Upper-case residue letters, and notices of what was removed."""
    # Generous room for numbering and gaps; past it, refuse without scanning.
    if len(text) > 50 * MAX_RESIDUES:
        raise InputError(f"{place} is far longer than {MAX_RESIDUES:,} residues, the limit.")
    letters, gaps = text.replace("\n", ""), 0
    if not letters.isalpha():
        letters, gaps = _GAPS.subn("", _BLANKS.sub("", _NUMBERING.sub("", text)))
        letters = letters.removesuffix("//").rstrip("*")
    if not letters:
        found = "only digits, from position 1" if re.search(r"\d", text) else "no residues"
        raise InputError(f"{place} has {found}. A protein is written in letters, such as MKTAYIAK.")
    if wrong := _NOT_A_RESIDUE.search(letters):
        hint = (
            "A stop (*) may only come last."
            if wrong[0] == "*"
            else "Use one-letter amino-acid codes."
        )
        raise InputError(f"{place} has {quote(wrong[0])} at position {wrong.start() + 1:,}. {hint}")
    sequence = letters.upper()
    if len(sequence) > MAX_RESIDUES:
        raise InputError(f"{place} has {len(sequence):,} residues; the limit is {MAX_RESIDUES:,}.")
    if _looks_like_dna(sequence):
        raise InputError(
            f"{place} looks like DNA or RNA: positions 1 to {len(sequence):,} are nucleotide "
            "letters. Translate it to protein first."
        )
    return sequence, (f"{place}: gaps were removed ({gaps:,}).",) if gaps else ()


def clean_sequences(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise InputError("A list of sequences is needed here, not a single one.")
    return [clean_sequence(text, f"Sequence {n}")[0] for n, text in enumerate(texts, 1)]


def _looks_like_dna(sequence: str) -> bool:
    """Nearly all bases, of three kinds or more, so that poly-A or a GT repeat is a protein."""
    bases = [sequence.count(base) for base in "ACGTU"]
    nucleotides = sum(bases) + sequence.count("N")
    return len(sequence) >= 8 and nucleotides >= 0.97 * len(sequence) and bases.count(0) <= 2
