from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import f1_score

from livepapers import InputError, cli, proteins
from livepapers.progress import Cancelled, silent
from livepapers.proteins import shipped
from livepapers.proteins.atlas import shards
from livepapers.proteins.atlas.entries import (
    AMINO_ACID,
    FAMILY,
    FEATURE,
    Entry,
    Span,
    prepare_entries,
)
from livepapers.proteins.atlas.evidence import Tally
from livepapers.proteins.atlas.labels import choose_labels, collect_evidence
from livepapers.proteins.atlas.patterns import classify
from livepapers.proteins.sequences import Record

STORED = Path(__file__).parent / "format1"


def track(*runs, length=400):
    values = np.zeros(length)
    for start, size in runs:
        values[start : start + size] = 2.0
    return values


@pytest.mark.parametrize(
    ("tracks", "expected"),
    [
        ([], "dead"),
        ([track((5, 1))] * 4, "not enough data"),
        ([track(*((n, 2) for n in range(0, 140, 7)))] * 5, "periodic"),
        ([track((5, 1), (50, 1))] * 5, "point"),
        ([track((5, 19))] * 5, "short motif"),
        ([track((5, 20))] * 5, "medium motif"),
        ([track((5, 50))] * 5, "long motif"),
        ([track((5, 350))] * 5, "whole"),
        ([track((5, 300))] * 5, "other"),
    ],
)
def test_pattern_classes_follow_the_papers_table(tracks, expected):
    assert classify(tracks) == expected


def planted():
    """Latents for tryptophan, a family, one residue of each span, one half only, and noise."""
    rng, entries, blocks = np.random.default_rng(0), [], []
    for n in range(80):
        sequence, member, half = (
            "".join(rng.choice(list("ACDEFGHIKW"), 40)),
            n % 4 < 2 and n < 40,
            n % 2,
        )
        spans = {FAMILY: [Span("Fam", 0, 40)] * member, FEATURE: [Span("Site", 10, 15)] * (n >= 50)}
        block = np.zeros((40, 5), np.float32)
        block[:, 0] = [(letter == "W") * (rng.random() < 0.9) for letter in sequence]
        block[rng.integers(40), 1] = 0.95 if member else 0.25
        block[12, 2] = n >= 50
        block[rng.integers(40), 3] = member if half == 0 else not member
        block[rng.integers(40, size=3), 4] = rng.random(3)
        entries.append(Entry(str(n), sequence, half, spans))
        blocks.append(block)
    return entries, blocks


def test_labels_come_from_held_out_evidence_counted_in_any_number_of_shards():
    entries, blocks = planted()
    tallies = [Tally(kind, entries, 5) for kind in (FAMILY, FEATURE, AMINO_ACID)]
    for tally in tallies:
        for part in (slice(0, 33), slice(33, 80)):
            tally.add(entries[part], sparse.csr_array(np.vstack(blocks[part])))
    labels = choose_labels(collect_evidence(tallies), 5)
    assert labels["label"].tolist() == ["Tryptophan", "Fam", "Site", "Unexplained", "Unexplained"]
    truth = [letter == "W" for entry in entries[1::2] for letter in entry.sequence]
    assert labels["f1"][0] == pytest.approx(f1_score(truth, np.vstack(blocks[1::2])[:, 0] > 0))
    assert labels["f1"][1:3].tolist() == [1, 1]  # a span is found by one residue


@pytest.fixture
def small_lens(monkeypatch):
    monkeypatch.setattr(shards, "SHARD_RESIDUES", 300)
    return proteins.load_lens(STORED / "sae.safetensors", device="cpu")


def test_an_atlas_matches_direct_counts_and_resumes_to_the_same_bytes(
    small_lens, short_chains, tmp_path
):
    rows = [f"{r.id},Has cysteine,," for r in short_chains if "C" in r.sequence]
    rows += [f"{r.id},Start,1,2" for r in short_chains]
    (tmp_path / "notes.csv").write_text("\n".join(["id,concept,start,end", *rows]))
    notes = {"annotations": tmp_path / "notes.csv"}
    atlas = proteins.build_atlas(short_chains, small_lens, tmp_path / "whole", **notes)
    assert (atlas.about["concepts"]["family"], atlas.about["concepts"]["feature"]) == (1, 1)
    z = np.vstack([small_lens.activations(record.sequence) for record in short_chains])
    np.testing.assert_allclose(atlas.latents["frequency"], (z > 0).mean(0), atol=1e-3)
    np.testing.assert_allclose(atlas.latents["maximum"], z.max(0), rtol=1e-3)
    latent = int(z.sum(0).argmax())
    for example in atlas.examples(latent):
        live = small_lens.activations(example.sequence)[:, latent] / z[:, latent].max()
        np.testing.assert_allclose(example.track, live, atol=0.006)

    def interrupt(share, stage):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        proteins.build_atlas(
            short_chains, small_lens, tmp_path / "out", **notes, progress=interrupt
        )
    first, second, *_ = sorted((tmp_path / "out.work").glob("*.npz"))
    first.write_bytes(first.read_bytes()[:-40])
    written_at = second.stat().st_mtime_ns
    (tmp_path / "in.fa").write_text("".join(f">{r.id}\n{r.sequence}\n" for r in short_chains))
    files = {"sae": STORED / "sae.safetensors", "out": tmp_path / "out", **notes}
    cli.main(
        ["proteins", "atlas", str(tmp_path / "in.fa"), *(f"--{k}={v}" for k, v in files.items())]
    )
    assert (tmp_path / "out").read_bytes() == (tmp_path / "whole").read_bytes()
    assert second.stat().st_mtime_ns == written_at


def test_a_cluster_that_loses_a_worker_builds_the_same_atlas(
    small_lens, short_chains, tmp_path, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    import psutil

    monkeypatch.setattr(shards, "CLUSTER_QUEUE", 4)
    local = proteins.build_atlas(short_chains, small_lens, tmp_path / "local")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "threads_per_worker": 1,
        "n_workers": 2,
    }
    with distributed.LocalCluster(
        **options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}
    ) as cluster:
        killed = []

        def kill_a_worker(share, stage):
            if stage.startswith("Running the model") and not killed:
                killed.append(psutil.Process(cluster.workers[0].pid))
                killed[0].kill()

        address = cluster.scheduler_address
        spread = proteins.build_atlas(
            short_chains, small_lens, tmp_path / "spread", scheduler=address, progress=kill_a_worker
        )
    assert killed and not killed[0].is_running()
    assert spread.table().equals(local.table())


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("P1,helix,,", "row 3.*no start position"),
        ("P1,Site,,4", "row 3.*no start position"),
        ("nobody,Fam,,", "row 3.*'nobody' is not among"),
        ("P1,Site,3,9", "row 3.*3 to 9 is not a stretch"),
    ],
)
def test_bad_annotations_name_the_row(row, message):
    with pytest.raises(InputError, match=message):
        prepare_entries(
            [Record("sp|P1|X", "MKVLA")],
            f"id,concept,start,end\nP1,Site,1,2\n{row}".encode(),
            silent,
        )


def test_positions_are_never_mistaken_for_families():
    records = [Record("P1", "MKVLA")]
    (entry,) = prepare_entries(
        records, b"id,concept,Start position,End position\nP1,Site,2,3", silent
    )
    assert entry.spans == {FEATURE: [Span("Site", 1, 3)]}
    with pytest.raises(InputError, match="'first' holds numbers"):
        prepare_entries(records, b"id,concept,first,last\nP1,Site,2,3", silent)


def test_files_of_format_1_open_whole():
    lens, atlas = (
        proteins.load_lens(STORED / "sae.safetensors"),
        proteins.load_atlas(STORED / "proteins.atlas"),
    )
    probe = proteins.load_probes(STORED / "probe.safetensors")["own"]
    assert (lens.layer, lens.latents, lens.k) == (1, 32, 4)
    assert atlas.about["sae"] == probe.sae == lens.checkpoint.sae.fingerprint
    latent = int(atlas.latents["frequency"].idxmax())
    best = atlas.examples(latent)[0]
    activations = lens.activations(best.sequence)
    np.testing.assert_allclose(
        activations[:, latent] / atlas.latents["maximum"][latent], best.track, atol=0.006
    )
    assert len(atlas.evidence(latent)) and probe.predict(activations).sum() == pytest.approx(1)


@pytest.mark.parametrize("load", ["load_atlas", "load_probes"])
def test_damaged_files_are_refused(load):
    for content in (
        b"",
        b"not it",
        (STORED / "proteins.atlas").read_bytes()[:-99],
        (STORED / "sae.safetensors").read_bytes(),
    ):
        with pytest.raises(InputError):
            getattr(proteins, load)(content)


def test_the_shipped_atlas_is_complete_and_within_budget(atlas):
    assert len(atlas.latents) == 4096
    assert atlas.about["proteins"] >= 15_000
    assert atlas.proteins["has_structure"].sum() >= 3_900
    assert atlas.latents["f1"].isna().equals(atlas.latents["kind"] == "unexplained")
    assert sum(file.stat().st_size for file in shipped.DATA.rglob("*")) < 30e6


def test_no_yeast_protein_is_stored(atlas, outside_data):
    yeast = proteins.read_sequences(outside_data / "yeast/yeast.fasta")
    assert len(yeast) == 6758
    assert atlas.about["evidence_only_proteins"] > 4000
    stored = sum(record.id.split("|")[1] in atlas.proteins.index for record in yeast)
    assert stored <= 2106  # those that come from SCL2205


def test_search_finds_by_number_and_by_words(atlas):
    assert atlas.search("#42").index.tolist() == [42]
    assert atlas.search("TRYPTOPHAN amino")["label"].iloc[0] == "Tryptophan"
    assert atlas.search("(.*").empty


def test_the_default_ranking_keeps_family_latents_above_single_letters(atlas):
    z = shipped.example_activations("2CE2_A")
    ranked = proteins.rank_latents(z, atlas)
    assert ranked["kind"].iloc[0] in ("family", "feature")
    assert "amino acid" not in ranked["kind"].head(50).tolist()
    window = proteins.rank_latents(
        z, atlas, order="mean", region=(10, 17), share=(0.2, 0.9), generic=False
    )
    part = z.toarray()[9:17]
    assert window["mean"].to_numpy() == pytest.approx(part.mean(0)[window.index], rel=1e-5)
    assert window["peak_at"].tolist() == (part.argmax(0)[window.index] + 10).tolist()
    assert window["mean"].is_monotonic_decreasing and window["share_active"].between(0.2, 0.9).all()
    with pytest.raises(InputError, match="from 1 to 166"):
        proteins.rank_latents(z, atlas, region=(100, 200))
