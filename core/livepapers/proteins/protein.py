"""One protein under study, with its structure and annotations where it has them."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError
from livepapers.files import decode_text, read_bytes
from livepapers.progress import Progress, silent
from livepapers.proteins import services
from livepapers.proteins.alignment import identity, match_positions
from livepapers.proteins.atlas.store import Atlas
from livepapers.proteins.sequences import Record, clean_sequence, parse_sequences
from livepapers.proteins.structures import Chain, is_structure, read_structure

MATCH_IDENTITY = 0.9
MAX_UPLOAD_RECORDS = 20_000
_PROBE_LETTERS = 12


@dataclass(frozen=True, eq=False)
class Protein:
    name: str
    sequence: str
    notices: tuple[str, ...] = ()
    features: tuple[services.Feature, ...] = ()
    chain: Chain | None = None
    # For each residue of the chain, its index in `sequence`, or -1.
    positions: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    structure_source: str = ""

    def with_structure(self, chain: Chain, source: str) -> "Protein":
        """Resolved residues have gaps and their own numbering, so they are aligned first."""
        positions = match_positions(chain.sequence, self.sequence)
        if (same := identity(chain.sequence, self.sequence, positions)) < 1:
            source += f" ({same:.0%} identical to this sequence)"
        return replace(self, chain=chain, positions=positions, structure_source=source)

    def on_chain(self, track: NDArray[np.floating]) -> NDArray[np.floating]:
        """A value for each residue of the chain; 0 where the sequence has no such residue."""
        return np.where(self.positions >= 0, track[self.positions], 0)


def from_record(record: Record) -> Protein:
    return Protein(record.id, record.sequence, record.notices)


def from_atlas(atlas: Atlas, protein_id: str, name: str | None = None) -> Protein:
    protein = Protein(name or protein_id, atlas.sequence(protein_id))
    chain = atlas.chain(protein_id)
    return protein.with_structure(chain, _atlas_source(protein_id)) if chain else protein


def with_matching_structure(protein: Protein, atlas: Atlas) -> Protein:
    """Add the atlas chain that is at least 90% identical over the shorter of the two, if any."""
    sequence = protein.sequence
    if protein.chain is not None or len(sequence) < 2 * _PROBE_LETTERS:
        return protein
    words = {sequence[i : i + _PROBE_LETTERS] for i in range(len(sequence))}
    chains = atlas.proteins.loc[atlas.proteins["has_structure"], "sequence"]
    shared = chains.map(
        lambda text: sum(
            text[i : i + _PROBE_LETTERS] in words for i in range(0, len(text), _PROBE_LETTERS)
        )
    )
    for chain_id in shared[shared > 0].nlargest(3).index:
        text = chains[chain_id]
        chain = atlas.chain(chain_id)
        if chain and identity(text, sequence, match_positions(text, sequence)) >= MATCH_IDENTITY:
            return protein.with_structure(chain, _atlas_source(chain_id))
    return protein


def _atlas_source(chain_id: str) -> str:
    entry, _, chain = chain_id.partition("_")
    return f"PDB {entry}, chain {chain}: one gap-free stretch of backbone, which may be a fragment"


def from_file(content: bytes, name: str) -> list[Protein]:
    """The records of a FASTA file, or the chains of a structure file."""
    text = decode_text(read_bytes(content, name), name)
    if is_structure(text) or name.lower().removesuffix(".gz").endswith(
        (".pdb", ".ent", ".cif", ".mmcif")
    ):
        chains = read_structure(content, name)
        return [
            Protein(f"{name}, chain {c.id}", c.sequence).with_structure(c, name) for c in chains
        ]
    return from_text(text, name)


def from_text(text: str, name: str) -> list[Protein]:
    if text.count("\n>") >= MAX_UPLOAD_RECORDS:
        raise InputError(
            f"{name} has more than {MAX_UPLOAD_RECORDS:,} records, the limit in the browser. "
            "For a whole corpus, use `livepapers proteins atlas`."
        )
    return [from_record(record) for record in parse_sequences(text, name)]


def from_accession(identifier: str, progress: Progress = silent) -> list[Protein]:
    """A UniProt entry with its AlphaFold model, or the chains of a PDB entry."""
    identifier = identifier.strip().upper()
    if services.identifier_kind(identifier) == "pdb":
        pdb = services.pdb_entry(identifier, progress)
        return [
            Protein(
                f"{identifier}, chain {chain.id}",
                clean_sequence(pdb.sequences.get(chain.id, chain.sequence))[0],
            ).with_structure(chain, f"PDB {identifier}, chain {chain.id}")
            for chain in read_structure(pdb.content, f"PDB entry {identifier}")
        ]
    entry = services.uniprot_entry(identifier, progress)
    sequence, _ = clean_sequence(entry.sequence, f"UniProt entry {identifier}")
    protein = Protein(f"{entry.name} ({entry.accession})", sequence, features=entry.features)
    try:
        content = services.alphafold_structure(entry.accession, entry.sequence, progress)
        chain = read_structure(content, "The AlphaFold model")[0]
        return [protein.with_structure(chain, "Predicted by AlphaFold (AlphaFold DB, CC BY 4.0)")]
    except InputError as error:  # the sequence and its annotations are still worth having
        return [replace(protein, notices=(f"No structure: {error}",))]


def folded(protein: Protein, progress: Progress = silent) -> Protein:
    """Sends the sequence to ESMFold's public service."""
    chain = read_structure(services.fold(protein.sequence, progress), "ESMFold's reply")[0]
    return protein.with_structure(chain, "Predicted by ESMFold")
