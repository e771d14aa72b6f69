import numpy as np
import pytest
import torch
from scipy.special import softmax

from livepapers import InputError, proteins
from livepapers.proteins.esm import STANDARD_TOKENS, TOKEN_LETTERS, tokenize
from livepapers.proteins.mutations import apply_mutations
from livepapers.proteins.probe_data import TEST, split_by_group
from livepapers.proteins.probes import probes_bytes


def table(rows, header="sequence,label"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


def test_a_probe_finds_a_planted_number_and_survives_saving(lens, short_chains):
    charge = [
        (r.sequence, (r.sequence.count("K") + r.sequence.count("R")) / len(r.sequence))
        for r in short_chains
    ]
    probe = proteins.fit_probe(proteins.read_labelled(table(charge)), lens)
    scores = probe.scores.set_index("features")
    assert scores.loc["SAE latents", "score"] > 0.6
    assert scores.loc["Training mean", "score"] == 0
    assert ((scores["low"] <= scores["score"]) & (scores["score"] <= scores["high"])).all()
    reopened = proteins.load_probes(probes_bytes({"own": probe}))["own"]
    predicted = [reopened.predict(lens.activations(sequence))[0] for sequence, _ in charge]
    assert np.abs(np.array(predicted) - [value for _, value in charge]).mean() < 0.03


def test_a_split_column_is_honoured_and_two_classes_get_probabilities(lens, short_chains):
    # Test rows carry the opposite label, so only a probe that never saw them scores near zero.
    rows = [
        (
            r.sequence + "W" * 12 * (n % 2),
            ["plain", "tagged"][(n + (n >= 48)) % 2],
            "Test" if n >= 48 else "train",
        )
        for n, r in enumerate(short_chains)
    ]
    probe = proteins.fit_probe(proteins.read_labelled(table(rows, "Sequence,Class,Split")), lens)
    assert probe.scores["score"][0] <= 0.2
    assert "12 test sequences" in probe.method
    assert probe.predict(lens.activations(rows[1][0]))[probe.classes.index("tagged")] > 0.5


def test_groups_stay_on_one_side_of_the_split():
    groups = np.random.default_rng(0).integers(40, size=300)
    split = split_by_group(groups)
    assert all(len(set(split[groups == group])) == 1 for group in set(groups))
    assert (split == TEST).mean() == pytest.approx(0.2, abs=0.03)
    with pytest.raises(InputError, match="only 1 groups"):
        split_by_group(np.zeros(50))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a"] * 40, "every label is 'a'"),
        (["a", "b"] * 5, "10 rows; a probe needs 30"),
        (["a", "b"] * 20 + ["B"], "row 42.*class 'B' has 1"),
        ([*range(40), "high"], "row 42.*high"),
        (["a", "b"] * 20 + [""], "row 42.*empty"),
    ],
)
def test_bad_labels_name_the_cause(labels, message):
    with pytest.raises(InputError, match=message):
        proteins.read_labelled(table(("MKVLW", label) for label in labels))


def test_a_prediction_splits_exactly_into_residue_and_latent_terms(lens, ras):
    probe, z = proteins.load_probes()["location"], lens.sparse_activations(ras)
    logits = [probe.contributions(z, n).sum() + probe.bias[n] for n in range(len(probe.classes))]
    np.testing.assert_allclose(softmax(logits), probe.predict(z), atol=1e-4)


def test_the_shipped_probes_get_textbook_proteins_right(lens, atlas):
    probes = proteins.load_probes()
    structure = probes["secondary"]
    for chain, expected in (("1A6M_A", "Helix"), ("1THX_A", "Strand")):
        shares = structure.summary(lens.sparse_activations(atlas.sequence(chain)))
        assert shares[structure.classes.index(expected)] > (0.6 if expected == "Helix" else 0.15)
    signal_peptide = "MRSLLILVLCFLPLAALG"
    location = probes["location"].predict(
        lens.activations(signal_peptide + atlas.sequence("2VB1_A"))
    )
    assert probes["location"].classes[location.argmax()] == "Secreted"


@pytest.mark.parametrize(
    "text", ["K2A, l4w", "K2A/L4W", "p.Lys2Ala Leu4Trp", "MAVWH", ">v1\nmavwh", "1 MAVWH"]
)
def test_mutations_can_be_written_in_the_usual_ways(text):
    assert apply_mutations("MKVLH", text) == "MAVWH"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A2V", "holds K, not A"),
        ("K9A", "outside this protein"),
        ("M0A", "outside"),
        ("K2A K2C", "twice"),
        ("K2", "not a mutation"),
        ("K2del", "deletion"),
    ],
)
def test_wrong_mutations_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        apply_mutations("MKVLH", text)


def test_a_comparison_is_the_difference_of_activations_even_across_a_deletion(lens, ras):
    point = proteins.compare_variant(lens, ras, "G12V")
    np.testing.assert_allclose(
        point.change.toarray(), lens.activations(point.variant) - lens.activations(ras)
    )
    assert (point.edits, point.latents()["position"].iloc[0]) == (("G12V",), 12)
    deletion = proteins.compare_variant(lens, ras, ras[:39] + ras[40:])
    assert deletion.edits == ("Y40del",)
    assert (
        np.abs(deletion.change.toarray()[100:]).sum() < 0.2 * deletion.before.toarray()[100:].sum()
    )


def test_clamping_to_the_present_value_is_an_exact_no_op(lens, ras):
    z = lens.activations(ras)
    latent = int((z > 0).sum(0).argmax())
    result = proteins.steer(lens, ras, latent, [z[:, latent], z[:, latent] + 0.01], everywhere=True)
    assert result.largest_logit_change[0] == 0 < result.largest_logit_change[1]
    assert result.steered[0] == result.control[0] == result.unsteered


@torch.inference_mode()
def test_steering_equals_a_hook_in_the_stock_model(lens, stock_model, atlas, ras):
    latent = int(atlas.search("threonine amino").index[0])
    target = 3 * atlas.latents["maximum"][latent]
    step = torch.from_numpy(target - lens.activations(ras)[:, latent])[:, None].float()

    def hook(module, inputs, output):
        output[0, 1:-1] += (
            step * output[0, 1:-1].std(1, keepdim=True) * lens.checkpoint.sae.decoder[latent]
        )

    model = stock_model[0]
    with model.esm.encoder.layer[3].register_forward_hook(hook):
        tokens = model(tokenize(ras)[None]).logits[0, 1:-1, STANDARD_TOKENS].argmax(1)
    result = proteins.steer(lens, ras, latent, [target], everywhere=True)
    assert result.steered[0] == "".join(TOKEN_LETTERS[token] for token in tokens)
    assert result.steered[0].count("T") > 0.8 * len(ras) > result.control[0].count("T")
