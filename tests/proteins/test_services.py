"""The service clients, against loopback servers. Other tests reuse the reply builders."""

import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import gemmi
import pytest

from livepapers import InputError, web
from livepapers.progress import Cancelled
from livepapers.proteins import services
from livepapers.proteins.services import Feature, UniProtEntry
from tests.loopback import Loopback, Reply, Request, json_reply, standing_in

SEQUENCE = "MKCLAVGDECHW"
FOLD_PATH = "/foldSequence/v1/pdb/"
SEARCH_PATH = "/uniprotkb/search"


def uniprot_feature(kind, start, end, note="", isoform=None, **more):
    def position(value):
        return {"value": value, "modifier": "UNKNOWN" if value is None else "EXACT"}

    location = {"start": position(start), "end": position(end)}
    location |= {"sequence": isoform} if isoform else {}
    return {"type": kind, "location": location, "description": note, **more}


def uniprot_record(accession="P12345", sequence=SEQUENCE, features=(), name="Test protein", **more):
    return {
        "entryType": "UniProtKB reviewed (Swiss-Prot)",
        "primaryAccession": accession,
        "organism": {"scientificName": "Homo sapiens"},
        "proteinDescription": {"recommendedName": {"fullName": {"value": name}}},
        "features": list(features),
        "sequence": {"value": sequence, "length": len(sequence)},
        **more,
    }


def retired_record(accession, reason, *successors):
    why = {"inactiveReasonType": reason} | ({"mergeDemergeTo": successors} if successors else {})
    return {"entryType": "Inactive", "primaryAccession": accession, "inactiveReason": why}


def pdb_text(sequence=SEQUENCE):
    """A straight chain A of alpha carbons, in PDB format."""
    lines = [
        f"ATOM  {n:5}  CA  {name} A{n:4}    {3.8 * n:8.3f}   0.000   0.000  1.00 90.00           C"
        for n, name in enumerate(_residue_names(sequence), 1)
    ]
    return "\n".join([*lines, "END", ""]).encode()


def mmcif_text(chains, unresolved=0, kinds=None):
    """`chains` maps author ids ("A", or "A,B" for copies) to sequences, whose first
    `unresolved` residues get no atoms."""
    polymers, atoms = [], []
    for entity, (authors, sequence) in enumerate(chains.items(), 1):
        kind = (kinds or {}).get(authors, "polypeptide(L)")
        polymers.append(f"{entity} '{kind}'\n;{sequence[:5]}\n{sequence[5:]}\n;\n{authors}")
        for author in authors.split(","):
            for n, name in list(enumerate(_residue_names(sequence), 1))[unresolved:]:
                place = f"{3.8 * n:.3f} {9 * ord(author[0]) % 99} 0"
                atoms.append(
                    f"ATOM {len(atoms) + 1} C CA . {name} {author}x {entity} {n} {place} 1 20 "
                    f"{n + 100} {author} 1"
                )
    polymer_fields = "entity_id type pdbx_seq_one_letter_code_can pdbx_strand_id"
    atom_fields = (
        "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id "
        "label_entity_id label_seq_id Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv "
        "auth_seq_id auth_asym_id pdbx_PDB_model_num"
    )
    lines = [
        "data_TEST",
        "loop_",
        *(f"_entity_poly.{f}" for f in polymer_fields.split()),
        *polymers,
    ]
    lines += ["loop_", *(f"_atom_site.{f}" for f in atom_fields.split()), *atoms, ""]
    return "\n".join(lines).encode()


def _residue_names(sequence):
    return gemmi.expand_one_letter_sequence(sequence, gemmi.ResidueKind.AA)


def serve_uniprot(server, *records):
    for record in records:
        server.on(f"/uniprotkb/{record['primaryAccession']}.json", json_reply(record))


def serve_alphafold(server, accession="P12345", sequence=SEQUENCE):
    link = server.on(f"/files/{accession}-any-version.pdb", pdb_text(sequence))
    server.on(f"/api/prediction/{accession}", json_reply([{"sequence": sequence, "pdbUrl": link}]))


def serve_pdb(server, pdb_id, chains, **more):
    server.on(f"/download/{pdb_id}.cif", mmcif_text(chains, **more))


def serve_fold(server, sequence=SEQUENCE):
    server.on(FOLD_PATH, pdb_text(sequence))


def results_page(numbers, next_url=None):
    headers = {"Link": f'<{next_url}>; rel="next"'} if next_url else {}
    return json_reply({"results": [uniprot_record(f"P{n:05}") for n in numbers]}, headers=headers)


@pytest.fixture
def remote(tmp_path):
    with standing_in(tmp_path) as server:
        yield server


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("P69905", "uniprot"),
        (" a0a023gpi8\n", "uniprot"),
        ("P04637-2", "uniprot"),
        ("1ubq", "pdb"),
        ("pdb_00001ubq", "pdb"),
    ],
)
def test_identifiers_are_told_apart(text, kind):
    assert services.identifier_kind(text) == kind


@pytest.mark.parametrize("text", ["", "P6990", "TP53", "P69905/../x", "1UBQ?x", "P69905 P04637"])
def test_a_malformed_identifier_is_refused_before_any_request(remote, text):
    for call in (services.identifier_kind, services.uniprot_entry, services.pdb_entry):
        with pytest.raises(InputError, match="such as"):
            call(text)
    assert not remote.requests


def test_an_entry_brings_the_features_that_have_a_place_on_its_sequence(remote):
    features = [
        uniprot_feature("Signal", 1, 2),
        uniprot_feature("Disulfide bond", 3, 10),
        uniprot_feature("Disulfide bond", 10, 10, "Interchain"),
        uniprot_feature("Binding site", 11, 11, ligand={"name": "Zn(2+)"}),
        uniprot_feature("Transit peptide", 1, None),
        uniprot_feature("Region", 5, 13),
        uniprot_feature("Motif", 1, 3, isoform="P12345-2"),
    ]
    serve_uniprot(remote, uniprot_record(features=features))
    expected = (
        Feature("Signal", "", 1, 2),
        Feature("Disulfide bond", "", 3, 3),
        Feature("Disulfide bond", "", 10, 10),
        Feature("Disulfide bond", "Interchain", 10, 10),
        Feature("Binding site", "Zn(2+)", 11, 11),
    )
    entry = services.uniprot_entry(" p12345 ")
    assert entry == UniProtEntry("P12345", "Test protein", "Homo sapiens", SEQUENCE, expected)
    assert services.uniprot_entry("P12345") == entry
    assert len(remote.requests) == 1


def test_an_unreviewed_entry_goes_by_its_submitted_name(remote):
    described = {"submissionNames": [{"fullName": {"value": "Putative kinase"}}]}
    serve_uniprot(remote, uniprot_record(proteinDescription=described))
    assert services.uniprot_entry("P12345").name == "Putative kinase"


def test_an_isoform_never_borrows_the_positions_of_another_sequence(remote):
    features = [uniprot_feature("Signal", 1, 2), uniprot_feature("Motif", 2, 3, isoform="P12345-1")]
    isoforms = [
        {"isoformIds": ["P12345-1"], "isoformSequenceStatus": "Described"},
        {"isoformIds": ["P12345-2"], "isoformSequenceStatus": "Displayed"},
    ]
    parent = uniprot_record(features=features, comments=[{"isoforms": isoforms}])
    serve_uniprot(remote, parent, uniprot_record("P12345-1", "MAVG"))
    short, displayed = services.uniprot_entry("P12345-1"), services.uniprot_entry("P12345-2")
    assert (short.sequence, short.features) == ("MAVG", (Feature("Motif", "", 2, 3),))
    assert (displayed.sequence, displayed.features) == (SEQUENCE, (Feature("Signal", "", 1, 2),))
    remote.on("/uniprotkb/P12345-8.json", json_reply(parent))
    for unknown in ("P12345-8", "P12345-9"):
        with pytest.raises(web.NotFound, match=unknown):
            services.uniprot_entry(unknown)


def test_a_merged_accession_leads_to_its_successor(remote):
    serve_uniprot(remote, uniprot_record(), retired_record("Q00001", "MERGED", "P12345"))
    moved = Reply(status=303, headers={"Location": "/uniprotkb/P12345.json?from=Q00002"})
    remote.on("/uniprotkb/Q00002.json", moved)
    assert {services.uniprot_entry(old).accession for old in ("Q00001", "Q00002")} == {"P12345"}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (retired_record("Q00001", "DELETED"), "Q00001 is obsolete: UniProt has deleted"),
        (retired_record("Q00001", "DEMERGED", "P99999", "P99998"), "into P99999, P99998"),
        (retired_record("Q00001", "MERGED", "Q00001"), "no live entry"),
        (uniprot_record("Q00002"), "UniProt has no entry Q00001"),
    ],
)
def test_a_retired_or_unknown_accession_names_the_cause(remote, record, message):
    serve_uniprot(remote, record)
    with pytest.raises(InputError, match=message):
        services.uniprot_entry("Q00001")


def test_search_follows_pages_until_it_has_enough(remote):
    third = remote.on(f"{SEARCH_PATH}?cursor=3", results_page([5]))
    second = remote.on(f"{SEARCH_PATH}?cursor=2", results_page([3, 4], third))
    remote.on(SEARCH_PATH, results_page([1, 2], second))
    found = services.search_uniprot("gene:TP53 & more", 3)
    assert [entry.accession for entry in found] == ["P00001", "P00002", "P00003"]
    assert len(remote.requests) == 2
    assert parse_qs(urlsplit(remote.requests[0].path).query)["query"] == ["gene:TP53 & more"]
    assert len(services.search_uniprot("kinase", 1000)) == 5
    assert parse_qs(urlsplit(remote.requests[2].path).query)["size"] == ["500"]


def test_search_leaves_out_retired_entries(remote):
    remote.on(SEARCH_PATH, json_reply({"results": [retired_record("Q00001", "DELETED")]}))
    assert services.search_uniprot("Q00001", 5) == []


def test_search_stops_when_pages_run_in_a_circle(remote):
    remote.on(SEARCH_PATH, results_page([1], f"{remote.url}{SEARCH_PATH}?cursor=2"))
    with pytest.raises(InputError, match="do not come to an end"):
        services.search_uniprot("kinase", 5)
    assert len(remote.requests) == 2


@pytest.mark.parametrize(("query", "limit"), [(" ", 5), ("kinase", 0), ("kinase", 10_001)])
def test_search_refuses_an_empty_query_or_a_limit_out_of_range(remote, query, limit):
    with pytest.raises(InputError, match="must"):
        services.search_uniprot(query, limit)
    assert not remote.requests


@pytest.mark.parametrize("field", ["sequence", "uniprotSequence"])
def test_alphafold_gives_the_listed_file_for_exactly_our_sequence(remote, field):
    structure = mmcif_text({"A": SEQUENCE})
    models = [
        {field: "MAVG", "pdbUrl": remote.on("/files/isoform.pdb", pdb_text("MAVG"))},
        {field: SEQUENCE, "isComplex": True, "pdbUrl": remote.on("/files/dimer.pdb", pdb_text())},
        {field: SEQUENCE, "cifUrl": remote.on("/files/v99.cif", structure)},
    ]
    remote.on("/api/prediction/P12345", json_reply(models))
    assert services.alphafold_structure("P12345", SEQUENCE) == structure
    assert services.alphafold_structure("P12345-2", "MAVG") == pdb_text("MAVG")
    with pytest.raises(web.NotFound, match="this exact sequence"):
        services.alphafold_structure("P12345", "MAVGG")


def test_alphafold_asks_for_a_new_list_once_a_listed_file_is_withdrawn(remote):
    withdrawn = [{"sequence": SEQUENCE, "pdbUrl": f"{remote.url}/files/v4.pdb"}]
    remote.on("/api/prediction/P12345", json_reply(withdrawn))
    with pytest.raises(web.NotFound, match="no longer has the file"):
        services.alphafold_structure("P12345", SEQUENCE)
    serve_alphafold(remote)
    assert services.alphafold_structure("P12345", SEQUENCE) == pdb_text()


def test_addresses_in_replies_must_stay_on_the_service(remote):
    with Loopback() as other:
        model = {"sequence": SEQUENCE, "pdbUrl": other.on("/model.pdb", pdb_text())}
        remote.on("/api/prediction/P12345", json_reply([model]))
        remote.on(SEARCH_PATH, results_page([1], other.on("/more", results_page([2]))))
        with pytest.raises(InputError, match="another host"):
            services.alphafold_structure("P12345", SEQUENCE)
        with pytest.raises(InputError, match="another host"):
            services.search_uniprot("kinase", 5)
        assert not other.requests


@pytest.mark.parametrize("spelling", ["1abc", "pdb_00001abc"])
def test_a_pdb_entry_has_the_full_sequence_of_each_protein_chain(remote, spelling):
    chains = {"H,L": SEQUENCE, "a": "MAVGKK", "D": "ACGTACGT"}
    serve_pdb(remote, "1ABC", chains, unresolved=2, kinds={"D": "polydeoxyribonucleotide"})
    entry = services.pdb_entry(spelling)
    assert entry.sequences == {"H": SEQUENCE, "L": SEQUENCE, "a": "MAVGKK"}
    structure = gemmi.read_structure_string(entry.content, format=gemmi.CoorFormat.Mmcif)
    assert len(structure[0]["H"]) == len(SEQUENCE) - 2


def test_a_pdb_entry_without_protein_says_so(remote):
    serve_pdb(remote, "1BNA", {"A": "CGCGAATT"}, kinds={"A": "polydeoxyribonucleotide"})
    with pytest.raises(InputError, match="1BNA has no protein chain"):
        services.pdb_entry("1BNA")


def test_folding_sends_the_bare_sequence_and_keeps_nothing(remote, tmp_path):
    serve_fold(remote)
    assert services.fold(f" {SEQUENCE.lower()}\n") == pdb_text()
    assert remote.requests == [Request("POST", FOLD_PATH, SEQUENCE.encode())]
    assert not list(tmp_path.rglob("*"))
    assert services.fold("A" * 400) == pdb_text()


@pytest.mark.parametrize(
    ("sequence", "message"),
    [("A" * 401, "has 401 residues"), ("", "has 0 residues"), ("MKU", "Position 3 is 'U'")],
)
def test_a_sequence_that_cannot_be_folded_is_not_sent(remote, sequence, message):
    with pytest.raises(InputError, match=message):
        services.fold(sequence)
    assert not remote.requests


CALLS = {
    "entry": ("UniProt", "/uniprotkb/P12345.json", services.uniprot_entry, ["P12345"]),
    "search": ("UniProt", SEARCH_PATH, services.search_uniprot, ["kinase", 5]),
    "list": ("AlphaFold", "/api/prediction/P12345", services.alphafold_structure, ["P12345", "MK"]),
    "model": (
        "AlphaFold",
        "/files/P12345-any-version.pdb",
        services.alphafold_structure,
        ["P12345", "MK"],
    ),
    "pdb": ("RCSB", "/download/1ABC.cif", services.pdb_entry, ["1ABC"]),
    "fold": ("ESMFold", FOLD_PATH, services.fold, ["MK"]),
}
every_call = pytest.mark.parametrize(
    ("service", "path", "call", "arguments"), CALLS.values(), ids=CALLS
)


def serve_everything(server):
    serve_uniprot(server, uniprot_record())
    server.on(SEARCH_PATH, results_page([1]))
    serve_alphafold(server, sequence="MK")
    serve_pdb(server, "1ABC", {"A": SEQUENCE})
    serve_fold(server)


@every_call
def test_every_failure_names_the_service_and_leaves_no_trace(
    remote, monkeypatch, service, path, call, arguments
):
    garbled = [b"", b"<html>Sign in</html>", b"null", b"{}", b"[1]", b'{"results": [7]}', b"\xff\0"]
    garbled += [json_reply(uniprot_record(sequence="<b>")), b"data_x\nloop_\n_a.b\n_a.c\n1"]
    failures = [(reply, "cannot be read") for reply in garbled]
    failures += [(Reply(status=404), ""), (Reply(status=429), "busy"), (Reply(status=500), "500")]
    serve_everything(remote)
    for reply, message in failures:
        remote.on(path, reply)
        with pytest.raises(InputError, match=f"{service}.*{message}"):
            call(*arguments)
    with monkeypatch.context() as patch, pytest.raises(InputError, match=f"{service}.*too long"):
        patch.setattr(web, "READ_SECONDS", 0.03)
        remote.on(path, Reply(delay=60))
        call(*arguments)
    serve_everything(remote)
    assert call(*arguments)


@every_call
def test_every_call_can_be_cancelled(remote, service, path, call, arguments):
    def cancel_once_asked(share, stage):
        if any(request.path.startswith(path) for request in remote.requests):
            raise Cancelled

    serve_everything(remote)
    remote.on(path, Reply(delay=60))
    with pytest.raises(Cancelled):
        call(*arguments, cancel_once_asked)


def test_a_busy_service_is_asked_again(remote):
    busy = Reply(status=429, headers={"Retry-After": "0"})
    remote.on("/uniprotkb/P12345.json", busy, json_reply(uniprot_record()))
    assert services.uniprot_entry("P12345").sequence == SEQUENCE


def test_the_clients_do_not_import_torch():
    code = f"import sys; sys.path[:0] = {sys.path}; import livepapers.proteins.services"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], check=True)
