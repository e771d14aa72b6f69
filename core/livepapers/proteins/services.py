"""Clients for UniProt, AlphaFold DB, the RCSB Protein Data Bank and ESMFold.

`LIVEPAPERS_UNIPROT_URL`, `LIVEPAPERS_ALPHAFOLD_URL`, `LIVEPAPERS_RCSB_URL` and
`LIVEPAPERS_ESMFOLD_URL` move them.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import urlencode

from livepapers import web
from livepapers.errors import InputError, check_range, quote
from livepapers.progress import Progress, portion, silent

MAX_FOLD_RESIDUES = 400
MAX_SEARCH_RESULTS = 10_000

_ADDRESSES = {
    "UniProt": "https://rest.uniprot.org",
    "AlphaFold": "https://alphafold.ebi.ac.uk",
    "RCSB": "https://files.rcsb.org",
    "ESMFold": "https://api.esmatlas.com",
}
_ACCESSION = r"([OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9]([A-Z][A-Z0-9]{2}[0-9]){1,2})(-[0-9]{1,3})?"
_PDB_ID = r"[1-9][A-Z0-9]{3}|PDB_[A-Z0-9]{8}"
_PAGE_SIZE = 500  # the most that UniProt sends at once
_MAX_PAGES = 50
_MAX_MERGES = 3
_SEARCH_FIELDS = (
    "accession,id,protein_name,organism_name,sequence,ft_signal,ft_transit,ft_transmem,ft_domain,"
    "ft_motif,ft_region,ft_repeat,ft_zn_fing,ft_coiled,ft_compbias,ft_act_site,ft_binding,"
    "ft_disulfid,ft_carbohyd,ft_mod_res,ft_helix,ft_strand,ft_turn"
)
_BONDS = ("Disulfide bond", "Cross-link")  # their two positions are a pair, not a span

Json = dict[str, Any]


@dataclass(frozen=True)
class Feature:
    """An annotation from `start` to `end`, counted from 1 and both included."""

    kind: str
    """UniProt's own word for it, such as "Signal", "Active site" or "Disulfide bond"."""
    note: str
    start: int
    end: int


@dataclass(frozen=True)
class UniProtEntry:
    accession: str
    """The current accession, which differs from the one asked for after a merge."""
    name: str
    organism: str
    sequence: str
    features: tuple[Feature, ...]


@dataclass(frozen=True)
class PdbEntry:
    content: bytes
    """The structure as mmCIF."""
    sequences: dict[str, str]
    """Each protein chain's full sequence, unresolved residues included, by author chain id."""


def identifier_kind(text: str) -> Literal["uniprot", "pdb"]:
    """Which database an identifier belongs to, from its spelling alone."""
    if re.fullmatch(_ACCESSION, text.strip().upper()):
        return "uniprot"
    if re.fullmatch(_PDB_ID, text.strip().upper()):
        return "pdb"
    raise InputError(
        f"{quote(text)} is neither a UniProt accession, such as P69905, nor a PDB id, such as 1UBQ."
    )


def uniprot_entry(accession: str, progress: Progress = silent) -> UniProtEntry:
    """The entry that an accession leads to now. An isoform has only the features placed on it."""
    accession = _checked_accession(accession)
    parent, _, isoform = accession.partition("-")
    record = _live_record(parent, portion(progress, 0, 0.5 if isoform else 1))
    entry = _parse_entry(record)
    if not isoform:
        return entry
    if accession in _displayed_isoforms(record):
        return replace(entry, accession=accession)
    own = _record(accession, portion(progress, 0.5, 1))
    if own["primaryAccession"] != accession or "inactiveReason" in own:
        raise web.NotFound(f"UniProt has no isoform {accession}. Try {entry.accession}.")
    sequence = _parse_entry(own).sequence
    features = tuple(_features(record, len(sequence), accession))
    return replace(entry, accession=accession, sequence=sequence, features=features)


def search_uniprot(query: str, limit: int, progress: Progress = silent) -> list[UniProtEntry]:
    """The first `limit` live entries that match a query in UniProt's own syntax."""
    check_range("The number of results", limit, 1, MAX_SEARCH_RESULTS, whole=True)
    if not 0 < len(query.strip()) <= 2000:
        raise InputError("The query must have 1 to 2,000 characters, such as: gene:TP53.")
    size = min(limit, _PAGE_SIZE)
    asked = {"query": query.strip(), "format": "json", "size": size, "fields": _SEARCH_FIELDS}
    url = f"{_address('UniProt')}/uniprotkb/search?{urlencode(asked)}"
    entries: dict[str, UniProtEntry] = {}
    visited: set[str] = set()
    while url not in visited and len(visited) < _MAX_PAGES:
        visited.add(url)
        stage = portion(progress, len(entries) / limit, min(1, (len(entries) + size) / limit))
        # Not cached: a page's cursor is short-lived, and a query is the visitor's own.
        page = web.fetch_page(
            url, service="UniProt", cache=False, validate=_parse_results, progress=stage
        )
        entries |= {entry.accession: entry for entry in _parse_results(page.content)}
        if len(entries) >= limit or page.next_url is None:
            return list(entries.values())[:limit]
        url = page.next_url
    raise InputError("UniProt's pages of results do not come to an end. Try again later.")


def alphafold_structure(accession: str, sequence: str, progress: Progress = silent) -> bytes:
    """AlphaFold DB's model of exactly this sequence, as PDB or else as mmCIF."""
    accession = _checked_accession(accession)
    # The parent's list holds the models of its isoforms too.
    url = f"{_address('AlphaFold')}/api/prediction/{accession.partition('-')[0]}"
    try:
        listing = web.fetch(
            url, service="AlphaFold DB", validate=_parse_models, progress=portion(progress, 0, 0.2)
        )
        models = _parse_models(listing)
    except web.NotFound:
        models = {}
    if not models:
        raise web.NotFound(f"AlphaFold DB has no model of {accession}.")
    if (link := models.get(_bare(sequence))) is None:
        raise web.NotFound(
            f"AlphaFold DB has no model of this exact sequence of {accession}. "
            "It may hold another isoform, an earlier version or only fragments."
        )
    file_url = web.same_host_url(url, link, "AlphaFold DB")
    try:
        return web.fetch(
            file_url,
            service="AlphaFold DB",
            validate=_has_atoms,
            progress=portion(progress, 0.2, 1),
        )
    except web.NotFound:
        web.forget(url)  # a saved list can outlive the files that it names
        raise web.NotFound(
            f"AlphaFold DB no longer has the file that it listed for {accession}. Try again."
        ) from None


def pdb_entry(pdb_id: str, progress: Progress = silent) -> PdbEntry:
    """An experimental structure, by its four-character or extended (pdb_00001ubq) id."""
    code = pdb_id.strip().upper()
    if not re.fullmatch(_PDB_ID, code):
        raise InputError(f"{quote(pdb_id)} is not a PDB id, such as 1UBQ.")
    code = code.removeprefix("PDB_0000")
    url = f"{_address('RCSB')}/download/{code if len(code) == 4 else code.lower()}.cif"
    try:
        content = web.fetch(url, service="RCSB PDB", validate=_chain_sequences, progress=progress)
    except web.NotFound:
        raise web.NotFound(f"RCSB PDB has no entry {code}. Check the id.") from None
    if not (sequences := _chain_sequences(content)):
        raise InputError(f"PDB entry {code} has no protein chain.")
    return PdbEntry(content, sequences)


def fold(sequence: str, progress: Progress = silent) -> bytes:
    """ESMFold's prediction as PDB. This sends the sequence to its service, so ask first."""
    sequence = _bare(sequence)
    if not 0 < len(sequence) <= MAX_FOLD_RESIDUES:
        raise InputError(
            f"The sequence has {len(sequence):,} residues; ESMFold takes 1 to {MAX_FOLD_RESIDUES}."
        )
    if odd := re.search("[^ACDEFGHIKLMNPQRSTVWYX]", sequence):
        raise InputError(
            f"Position {odd.start() + 1} is {quote(odd[0])}; "
            "ESMFold takes the 20 standard amino acids and X."
        )
    try:
        return web.fetch(
            f"{_address('ESMFold')}/foldSequence/v1/pdb/",
            service="ESMFold",
            data=sequence.encode(),
            content_type="application/x-www-form-urlencoded",  # as the service's example sends it
            cache=False,
            validate=_has_atoms,
            progress=progress,
        )
    except web.NotFound:
        raise InputError("ESMFold is not at its usual address. Try again later.") from None


def _address(service: str) -> str:
    return web.service_url(service, _ADDRESSES[service])


def _bare(sequence: str) -> str:
    return "".join(sequence.split()).upper()


def _checked_accession(text: str) -> str:
    if not re.fullmatch(_ACCESSION, accession := text.strip().upper()):
        raise InputError(f"{quote(text)} is not a UniProt accession, such as P69905 or P04637-2.")
    return accession


def _record(accession: str, progress: Progress) -> Json:
    def check(content: bytes) -> None:
        record = json.loads(content)
        _string(record["primaryAccession"])
        if "inactiveReason" in record:
            _successors(record)
        else:
            _parse_entry(record), _displayed_isoforms(record)

    url = f"{_address('UniProt')}/uniprotkb/{accession}.json"
    try:
        content = web.fetch(url, service="UniProt", validate=check, progress=progress)
    except web.NotFound:
        raise web.NotFound(f"UniProt has no entry {accession}. Check the accession.") from None
    record: Json = json.loads(content)
    return record


def _live_record(accession: str, progress: Progress) -> Json:
    """UniProt answers for a retired accession with a redirect, or with a stub that says why."""
    for _ in range(_MAX_MERGES + 1):
        record = _record(accession, progress)
        if "inactiveReason" not in record:
            return record
        successors = _successors(record)
        if not successors:
            raise web.NotFound(f"{accession} is obsolete: UniProt has deleted the entry.")
        if len(successors) > 1:
            listed = ", ".join(successors[:10])
            raise InputError(f"UniProt has split {accession} into {listed}. Choose one of them.")
        accession = successors[0]
    raise web.NotFound(f"{accession} is obsolete, and UniProt names no live entry in its place.")


def _successors(record: Json) -> list[str]:
    return [_checked_accession(one) for one in record["inactiveReason"].get("mergeDemergeTo", [])]


def _displayed_isoforms(record: Json) -> list[str]:
    """The isoform ids that stand for the entry's own sequence."""
    return [
        name
        for comment in record.get("comments", [])
        for isoform in comment.get("isoforms", [])
        if isoform.get("isoformSequenceStatus") == "Displayed"
        for name in isoform["isoformIds"]
    ]


def _parse_results(content: bytes) -> list[UniProtEntry]:
    records = _list(json.loads(content)["results"])
    return [_parse_entry(record) for record in records if "inactiveReason" not in record]


def _parse_entry(record: Json) -> UniProtEntry:
    accession = _checked_accession(record["primaryAccession"])
    sequence = record["sequence"]["value"]
    if not re.fullmatch("[A-Z]+", sequence):
        raise ValueError("not a sequence")
    described = record.get("proteinDescription", {})
    names = [described.get("recommendedName"), *described.get("submissionNames", [])]
    name = next((one["fullName"]["value"] for one in names if one), None)
    return UniProtEntry(
        accession,
        _string(name or record.get("uniProtkbId", accession)),
        _string(record.get("organism", {}).get("scientificName", "")),
        sequence,
        tuple(_features(record, len(sequence))),
    )


def _features(record: Json, length: int, isoform: str | None = None) -> Iterator[Feature]:
    """Those with known ends on the entry's own sequence, or on one isoform."""
    for feature in record.get("features", []):
        location = feature["location"]
        ends = [location["start"], location["end"]]
        start, end = (None if e.get("modifier") == "UNKNOWN" else e.get("value") for e in ends)
        if not (isinstance(start, int) and isinstance(end, int) and 1 <= start <= end <= length):
            continue
        if (location.get("sequence") or None) != isoform:
            continue
        kind = _string(feature["type"])
        note = _string(feature.get("description") or feature.get("ligand", {}).get("name", ""))
        if kind in _BONDS and start != end:
            yield Feature(kind, note, start, start)
            start = end
        yield Feature(kind, note, start, end)


def _parse_models(content: bytes) -> dict[str, str]:
    """Each modelled sequence's file address. The first single chain wins over any complex."""
    models: dict[str, str] = {}
    for model in sorted(_list(json.loads(content)), key=lambda one: bool(one.get("isComplex"))):
        sequence = _string(model.get("sequence") or model["uniprotSequence"])
        models.setdefault(sequence, _string(model.get("pdbUrl") or model["cifUrl"]))
    return models


def _has_atoms(content: bytes) -> bool:
    import gemmi

    structure = gemmi.read_structure_string(content, format=gemmi.CoorFormat.Detect)
    return len(structure) > 0 and structure[0].count_atom_sites() > 0


def _chain_sequences(content: bytes) -> dict[str, str]:
    """From the file's own table of polymers, in which modified residues have a standard letter."""
    from gemmi import cif

    block = cif.read_string(content).sole_block()
    if not len(block.find_values("_atom_site.id")):
        raise ValueError("no atoms")
    columns = ["type", "pdbx_strand_id", "pdbx_seq_one_letter_code_can"]
    return {
        chain.strip(): _bare(row.str(2))
        for row in block.find("_entity_poly.", columns)
        if row.str(0).startswith("polypeptide") and row.str(2)
        for chain in row.str(1).split(",")
    }


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value


def _list(value: object) -> list[Json]:
    if not isinstance(value, list):
        raise TypeError("not a list")
    return value
