"""Protein chains in 3D: read from PDB or mmCIF, and written with values in the B-factor column."""

import re
import string
from collections import defaultdict
from dataclasses import dataclass

import gemmi
import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError, quote
from livepapers.files import Source, decode_text, read_bytes, source_name
from livepapers.proteins.sequences import AMINO_ACIDS, MAX_RESIDUES

BACKBONE = ("N", "CA", "C", "O")
_ATOM_LINE = re.compile(r"^[ \t]*(?:ATOM  |HETATM).*", re.MULTILINE)
_CIF_START = re.compile(r"^data_", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Chain:
    """The resolved amino acids of one chain. `sequence` has one letter for each of them."""

    id: str
    sequence: str
    _residues: gemmi.Chain

    def to_pdb(self, values: NDArray[np.floating] | None = None, *, backbone: bool = False) -> str:
        """PDB text, with one value a residue in the B-factor column."""
        if values is not None and len(values) != len(self.sequence):
            raise InputError(
                f"The chain has {len(self.sequence):,} residues, but {len(values):,} values were "
                "given; it needs one a residue."
            )
        chain = self._residues.clone()
        chain.name = chain.name[:1] if len(chain.name) > 2 else chain.name  # mmCIF allows longer
        for index, residue in enumerate(chain):
            for position in reversed(range(len(residue))):
                if backbone and residue[position].name not in BACKBONE:
                    del residue[position]
                elif values is not None:
                    residue[position].b_iso = float(values[index])
                    residue[position].aniso = gemmi.SMat33f(0, 0, 0, 0, 0, 0)
        model, structure = gemmi.Model(1), gemmi.Structure()
        model.add_chain(chain)
        structure.add_model(model)
        return structure.make_pdb_string(gemmi.PdbWriteOptions(minimal=True, cryst1_record=False))


def chain_from_backbone(name: str, sequence: str, backbone: NDArray[np.floating]) -> Chain:
    """A chain from residues x (N, CA, C, O) x 3 coordinates."""
    chain = gemmi.Chain("A")
    for number, (letter, points) in enumerate(zip(sequence, backbone.tolist(), strict=True), 1):
        residue = gemmi.Residue()
        known = letter in AMINO_ACIDS
        residue.name = gemmi.expand_one_letter(letter, gemmi.ResidueKind.AA) if known else "UNK"
        residue.seqid, residue.het_flag = gemmi.SeqId(number, " "), "A"
        for atom_name, point in zip(BACKBONE, points, strict=True):
            atom = gemmi.Atom()
            atom.name, atom.element = atom_name, gemmi.Element(atom_name[0])
            atom.pos = gemmi.Position(*point)
            residue.add_atom(atom)
        chain.add_residue(residue)
    return Chain(name, sequence, chain)


def is_structure(text: str) -> bool:
    start = text[:2_000].lstrip()
    return not start.startswith(">") and bool(
        start.startswith(("HEADER ", "REMARK "))
        or _ATOM_LINE.search(text)
        or _CIF_START.search(start)
    )


def read_structure(path: Source, name: str | None = None) -> list[Chain]:
    """The protein chains of the first model of a PDB or mmCIF file (gzipped or not)."""
    name = source_name(path, name)
    structure = _parse(decode_text(read_bytes(path, name), name), name)
    structure.merge_chain_parts()
    structure.setup_entities()
    structure.remove_alternative_conformations()
    structure.remove_hydrogens()
    chains = [_protein_part(chain, name) for chain in (structure[0] if len(structure) else ())]
    if not any(chain.sequence for chain in chains):
        raise InputError(f"{name} has no protein chain: no ATOM record of an amino acid was found.")
    return [chain for chain in chains if chain.sequence]


def _parse(text: str, name: str) -> gemmi.Structure:
    try:
        if _CIF_START.search(text):
            return gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
        _check_atom_lines(text, name)
        return gemmi.read_pdb_string(_with_chain_names(text))
    except InputError:
        raise
    except (RuntimeError, ValueError, IndexError) as error:
        cause = re.sub(r"^(?:string|data):(\d+)\S*", r"line \1:", " ".join(str(error).split()))
        raise InputError(f"{name} is not a readable PDB or mmCIF file: {cause[:200]}") from error


def _with_chain_names(text: str) -> str:
    """Simulation programs name segments and leave chains blank, which would merge them into one."""
    used = {line[21] for line in _ATOM_LINE.findall(text)}
    spare = (
        letter for letter in string.ascii_uppercase + string.ascii_lowercase if letter not in used
    )
    names: defaultdict[str, str] = defaultdict(lambda: next(spare, " "))

    def rename(match: re.Match[str]) -> str:
        line = match[0]
        return line[:21] + names[line[72:76]] + line[22:] if line[21] == " " else line

    return _ATOM_LINE.sub(rename, text) if " " in used else text


def _check_atom_lines(text: str, name: str) -> None:
    """gemmi reads a garbled coordinate as zero, which would draw a wrong structure in silence."""
    for match in _ATOM_LINE.finditer(text):
        line = match[0] if match[0][0].isalpha() else ""  # gemmi would skip an indented line
        try:
            float(line[30:38]), float(line[38:46]), float(line[46:54]), line[53]
        except (ValueError, IndexError):
            number = text.count("\n", 0, match.start()) + 1
            raise InputError(
                f"{name}, line {number:,}: the {match[0].split()[0][:6]} record needs three "
                f"coordinates in columns 31 to 54 and no indent, but has {quote(match[0][30:54])}."
            ) from None


def _protein_part(chain: gemmi.Chain, name: str) -> Chain:
    kept, letters = gemmi.Chain(chain.name or "A"), []
    for residue in chain:
        known = gemmi.find_tabulated_residue(residue.name)
        in_polymer = residue.entity_type == gemmi.EntityType.Polymer
        alpha = residue.find_atom("CA", "*")
        peptide = known.is_amino_acid() or residue.find_atom("N", "*") is not None
        if alpha is None or not peptide or not (in_polymer or residue.het_flag == "A"):
            continue
        if not np.isfinite(alpha.pos.tolist()).all():
            raise InputError(
                f"{name}, chain {quote(chain.name)}, residue {residue.seqid} has no valid "
                "coordinates."
            )
        letter = known.one_letter_code.upper()
        letters.append(letter if letter.isalpha() and letter != "J" else "X")
        kept.add_residue(residue)
    if len(letters) > MAX_RESIDUES:
        raise InputError(
            f"{name}, chain {quote(chain.name)} has over {MAX_RESIDUES:,} residues, the limit."
        )
    return Chain(kept.name, "".join(letters), kept)
