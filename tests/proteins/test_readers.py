import gzip

import gemmi
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livepapers import InputError, proteins
from livepapers.proteins import protein
from livepapers.proteins.alignment import group_similar, match_positions
from livepapers.proteins.sequences import parse_sequences
from livepapers.proteins.windows import CONTEXT, plan_windows

SEQUENCE = "MKTAYIAKQRQISFVKSHFSRQ"


@pytest.mark.parametrize(
    "content",
    [
        b">a\nmktayiakqrqisfvkshfsrq*\n",
        b">a\r\nMKTAYIAKQR\r\n\r\nQISFVKSHFSRQ\r\n",
        b">a\rMKTAYIAKQR\rQISFVKSHFSRQ",
        b"; a comment\n> a described\n   1 MKTAYIAKQR QISFVKSHFS 20\n  21 RQ\n//\n",
        f">a\n{SEQUENCE}".encode("utf-16"),
        f">a\n{SEQUENCE}".encode("utf-16-le"),
        f">a\n{SEQUENCE}".encode("utf-8-sig"),
        f">a protéine\n{SEQUENCE}".encode("cp1252"),
        gzip.compress(f">a\n{SEQUENCE}".encode(), mtime=0),
    ],
)
def test_fasta_reads_the_same_however_it_was_saved(content, tmp_path):
    (tmp_path / "in.fasta").write_bytes(content)
    (record,) = proteins.read_sequences(tmp_path / "in.fasta")
    assert (record.id, record.sequence, record.notices) == ("a", SEQUENCE, ())


@settings(derandomize=True, deadline=None)
@given(st.text("DEFHIKLMPQRSVWYXBZUO", min_size=1, max_size=200), st.integers(1, 80), st.booleans())
def test_wrapping_and_numbering_never_change_a_sequence(sequence, width, numbered):
    lines = [
        f"{n + 1 if numbered else ''} {sequence[n : n + width]}"
        for n in range(0, len(sequence), width)
    ]
    assert parse_sequences("\n".join(lines))[0].sequence == sequence


def test_gaps_are_removed_with_a_notice_and_repeated_names_stay_apart():
    records = parse_sequences(">a\nMK-T..Y\n>a_2\nMKV\n>a\nMKW")
    assert [(r.id, r.sequence) for r in records] == [("a", "MKTY"), ("a_2", "MKV"), ("a_3", "MKW")]
    assert "gaps were removed (3)" in records[0].notices[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            ">ok\nMKV\n>gene\nATGGCGTACGTTAGC",
            r"record 2 \('gene'\) looks like DNA.*positions 1 to 15",
        ),
        ("12345 678", "only digits"),
        (">first\n\n>second\nMKV", r"record 1 \('first'\) has no residues"),
        (">a\nMKV*LL", r"'\*' at position 4"),
        (">a\nMK7VL", "'7' at position 3"),
        (">a\nMKßV", "'ß' at position 3"),
        ("My proteins\n>a\nMKV", "before its first '>'"),
        (" \n", "is empty"),
        pytest.param("MK" * 20_001, "40,002 residues; the limit is 40,000", id="too long"),
    ],
)
def test_bad_sequences_name_the_record_and_position(text, message):
    with pytest.raises(InputError, match=message):
        parse_sequences(text)


@pytest.mark.parametrize("length", [1, 1022, 1023, 1789, 2500, 40_000])
def test_windows_cover_each_residue_once_and_away_from_cut_ends(length):
    windows = plan_windows(length)
    kept = [np.arange(length)[w.read][w.kept] for w in windows]
    assert np.array_equal(np.concatenate(kept), np.arange(length))
    assert all(w.read.stop - w.read.start <= CONTEXT for w in windows)
    assert all(w.kept.start >= 128 for w in windows[1:])


def test_a_structure_round_trips_through_pdb_and_mmcif_with_values_as_b_factors(atlas, ras):
    values = np.linspace(0, 9, len(ras)).round(2)
    text = atlas.chain("2CE2_A").to_pdb(values)
    structure = gemmi.read_pdb_string(text)
    assert [residue[0].b_iso for residue in structure[0][0]] == pytest.approx(values, abs=1e-3)
    structure.setup_entities()
    for saved in (text.replace("\n", "\r\n"), structure.make_mmcif_document().as_string()):
        (chain,) = proteins.read_structure(saved.encode())
        assert chain.sequence == ras


def test_shipped_backbones_have_the_geometry_of_a_protein(atlas):
    residues = gemmi.read_pdb_string(atlas.chain("1A6M_A").to_pdb())[0][0]
    alphas = np.array([residue["CA"][0].pos.tolist() for residue in residues])
    assert np.linalg.norm(np.diff(alphas, axis=0), axis=1) == pytest.approx(3.8, abs=0.2)


def test_segments_without_chain_names_stay_separate_chains(atlas):
    atoms = [
        line for line in atlas.chain("1G6X_A").to_pdb().splitlines() if line.startswith("ATOM")
    ]
    lines = [
        f"{line[:21]} {line[22:72]}{segment}" for segment in ("PROA", "PROB") for line in atoms
    ]
    chains = proteins.read_structure("\n".join(lines).encode())
    assert [(chain.id, len(chain.sequence)) for chain in chains] == [("A", 58), ("B", 58)]


def test_broken_structures_name_the_place(atlas):
    text = atlas.chain("1G6X_A").to_pdb()
    lines = text.splitlines()
    lines[4] = lines[4][:32] + "oops" + lines[4][36:]
    cases = {
        "line 5: the ATOM record": "\n".join(lines),
        "line 3: the ATOM record": text[: 81 * 2 + 40],
        "line 2: .* no indent": text[:81] + " " + text[81:],
        "no protein chain": "HEADER nothing\nEND\n",
        "not a readable PDB or mmCIF file: line 2": "data_x\nloop_\n_a.b\n_a.c\n1\n",
    }
    for message, content in cases.items():
        with pytest.raises(InputError, match=message):
            protein.from_file(content.encode(), "x.pdb")


def test_a_chain_with_a_missing_loop_is_aligned_before_colouring(ras):
    positions = match_positions(ras[5:60] + ras[70:], ras)
    assert positions.tolist() == [*range(5, 60), *range(70, len(ras))]


def test_a_pasted_relative_of_a_shipped_chain_gets_its_structure(atlas, ras):
    tagged = "MHHHHHH" + ras[:11] + "V" + ras[12:]
    found = protein.with_matching_structure(protein.Protein("mine", tagged), atlas)
    assert found.chain.id == "2CE2_A"
    assert "99% identical" in found.structure_source
    assert found.on_chain(np.arange(len(tagged)))[11] == 18
    assert protein.with_matching_structure(protein.Protein("x", ras[::-1]), atlas).chain is None


def test_relatives_share_a_group_and_strangers_do_not(atlas, ras):
    rng = np.random.default_rng(0)
    half_changed = "".join(
        rng.choice(list("ACDEFGHIKLMNPQRSTVWY")) if rng.random() < 0.35 else a for a in ras
    )
    groups = group_similar(
        [ras, atlas.sequence("1A6M_A"), half_changed, ras[20:90], "MK", "MK", ras[::-1]]
    )
    assert groups[0] == groups[2] == groups[3]
    assert groups[4] == groups[5]
    assert len(set(groups)) == 4
