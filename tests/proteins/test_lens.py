import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.torch
import torch

from livepapers import InputError, kernels, proteins
from livepapers.proteins import shipped
from livepapers.proteins.checkpoints import read_checkpoint
from livepapers.proteins.esm import MASK, tokenize


def interprot_by_the_formula(x, w, k):
    u = (x - x.mean(1, keepdim=True)) / (x.std(1, keepdim=True) + 1e-5)
    top = ((u - w["b_pre"]) @ w["w_enc"] + w["b_enc"]).topk(k)
    return torch.zeros(len(x), len(w["b_enc"])).scatter(1, top.indices, top.values.relu()).numpy()


def saved(state):
    buffer = io.BytesIO()
    torch.save(state, buffer)
    return buffer.getvalue()


def random_tensors(**shapes):
    generator = torch.Generator().manual_seed(0)
    return {
        name.replace("__", "."): torch.randn(shape, generator=generator) / 10
        for name, shape in shapes.items()
    }


def interprot(d=320, m=200):
    return random_tensors(w_enc=(d, m), w_dec=(m, d), b_enc=(m,), b_pre=(d,))


def interplm(bias="bias"):
    return random_tensors(
        encoder__weight=(50, 320), encoder__bias=(50,), decoder__weight=(320, 50), **{bias: (320,)}
    )


@torch.inference_mode()
def test_every_layer_and_the_logits_match_transformers(lens, stock_model, ras):
    model, tokenizer = stock_model
    tokens = tokenizer(ras + "XBZUO", return_tensors="pt")["input_ids"]
    assert torch.equal(tokens[0], tokenize(ras + "XBZUO"))
    tokens[0, [5, 40]] = MASK
    stock = model(tokens, output_hidden_states=True)
    for layer in range(1, 7):
        states = lens.esm.states(tokens, layer)
        torch.testing.assert_close(states, stock.hidden_states[layer], atol=2e-4, rtol=1e-4)
        torch.testing.assert_close(
            lens.esm.logits(states, layer), stock.logits, atol=2e-4, rtol=1e-4
        )


@torch.inference_mode()
def test_activations_match_the_stock_model_with_a_dense_sae(lens, stock_model, ras):
    x = stock_model[0](tokenize(ras)[None], output_hidden_states=True).hidden_states[4][0, 1:-1]
    weights = {
        key: value.float() for key, value in safetensors.torch.load_file(shipped.SAE).items()
    }
    found = lens.activations(ras.lower())
    assert (found.dtype, found.shape) == (np.float32, (len(ras), 4096))
    np.testing.assert_allclose(found, interprot_by_the_formula(x, weights, 32), atol=1e-3)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch has no oneDNN here")
@pytest.mark.parametrize("gelu", [False, True])
def test_both_matrix_products_agree_whichever_this_processor_uses(gelu, monkeypatch):
    torch.manual_seed(0)
    x, weight, bias, found = torch.randn(2, 9, 40), torch.randn(24, 40), torch.randn(24), []
    for one_dnn in (False, True):
        monkeypatch.setattr(kernels, "_ONE_DNN", one_dnn)
        found.append(kernels.linear(x, weight, bias, gelu=gelu))
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


def test_top_k_keeps_exactly_k_when_scores_tie():
    values, columns = kernels.top_k(torch.tensor([[1.0, 1, 1, 0], [0, 3, 2, 1]]), 2)
    assert values.sort().values.tolist() == [[1, 1], [2, 3]]
    assert sorted(columns[1].tolist()) == [1, 2]


def test_padded_batches_give_what_single_sequences_give(lens, ras, monkeypatch):
    sequences = [ras[:30], ras, ras[50:120]]
    alone = [lens.esm.hidden([sequence], 4)[0] for sequence in sequences]
    monkeypatch.setattr(lens.esm.runner, "token_budget", 10_000)
    torch.testing.assert_close(lens.esm.hidden(sequences, 4), alone, atol=2e-4, rtol=1e-4)


def test_sequences_run_side_by_side_give_what_each_gives_alone(lens, ras, two_cores):
    sequences = [ras[start:] for start in range(5)]
    alone = [lens.esm.hidden([sequence], 4)[0] for sequence in sequences]
    torch.testing.assert_close(lens.esm.hidden(sequences, 4), alone, atol=2e-4, rtol=1e-4)


def test_a_long_protein_is_windowed_and_never_cut(lens, ras):
    long = (ras * 8)[:1300]
    found = lens.activations(long)
    assert len(found) == 1300
    np.testing.assert_array_equal(found[:600], lens.activations(long[:1022])[:600])
    np.testing.assert_array_equal(found[-600:], lens.activations(long[-1022:])[-600:])


def test_threads_sharing_a_lens_each_get_their_own_answer(lens, short_chains):
    sequences = [record.sequence for record in short_chains[:12]]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lens.activations, sequences))
    for sequence, found in zip(sequences, together, strict=True):
        np.testing.assert_allclose(found, lens.activations(sequence), atol=1e-4)


def test_shipped_files_belong_to_the_shipped_sae(lens, atlas):
    fingerprints = {atlas.about["sae"], *(probe.sae for probe in proteins.load_probes().values())}
    assert fingerprints == {lens.checkpoint.sae.fingerprint}
    for chain in shipped.EXAMPLES:
        stored, live = (
            shipped.example_activations(chain).toarray(),
            lens.activations(atlas.sequence(chain)),
        )
        assert (np.abs(stored - live) > 1e-3).sum() <= 4  # another processor may flip a near-tie


def test_explained_variance_exposes_a_wrong_layer(lens, atlas):
    from pages.proteins_views.toolkit import CHECK_PROTEINS, POOR_FIT

    sample = [atlas.sequence(chain) for chain in CHECK_PROTEINS]
    assert lens.explained_variance(sample) > 0.83
    for layer in (2, 6):
        assert proteins.load_lens(layer=layer).explained_variance(sample) < POOR_FIT


def test_interprot_files_load_with_their_viewers_k_and_the_layer_in_the_name(lens, ras, tmp_path):
    weights, x = interprot(), lens.esm.hidden([ras], 2)[0]
    plain, lightning = tmp_path / "esm2_plm320_l2_sae200.safetensors", tmp_path / "last.ckpt"
    safetensors.torch.save_file(
        weights | {"stats_last_nonzero": torch.zeros(200, dtype=torch.long)}, plain
    )
    lightning.write_bytes(
        saved({"epoch": 1, "state_dict": {f"sae_model.{k}": v for k, v in weights.items()}})
    )
    for loaded, k in (
        (proteins.load_lens(plain), 128),
        (proteins.load_lens(lightning, layer=2, k=16), 16),
    ):
        np.testing.assert_allclose(
            loaded.activations(ras), interprot_by_the_formula(x, weights, k), atol=1e-3
        )


def test_interplm_relu_files_follow_their_formula_and_drop_non_finite_latents():
    w, x = interplm(), torch.randn(9, 320, generator=torch.Generator().manual_seed(1))
    expected = ((x - w["bias"]) @ w["encoder.weight"].T + w["encoder.bias"]).relu()
    w["encoder.weight"][3], expected[:, 3] = torch.inf, 0
    checkpoint = read_checkpoint(saved(w), "layer_5/ae_normalized.pt")
    assert (checkpoint.layer, checkpoint.model) == (5, "facebook/esm2_t6_8M_UR50D")
    np.testing.assert_allclose(checkpoint.sae.encode(x).toarray(), expected, atol=1e-4)
    torch.testing.assert_close(
        checkpoint.sae.reconstruct(x),
        expected @ w["decoder.weight"].T + w["bias"],
        atol=1e-4,
        rtol=0,
    )


@pytest.mark.parametrize("sparsity", ["topk", "batch_topk"])
def test_newer_interplm_files_are_rescaled_and_need_their_sparsity_named(sparsity):
    w, x = interplm("b_dec"), 3 * torch.randn(9, 320, generator=torch.Generator().manual_seed(1))
    extras = {
        "k": 5,
        "threshold": 1.0,
        "normalize_to_sqrt_d": True,
        "activation_rescale_factor": [2.0] * 50,
    }
    content = saved(w | {key: torch.tensor(value) for key, value in extras.items()})
    with pytest.raises(InputError, match="TopK or a BatchTopK"):
        read_checkpoint(content, "ae.pt", layer=1)
    factor = x.norm(dim=1, keepdim=True) / 320**0.5
    z = ((x / factor - w["b_dec"]) @ w["encoder.weight"].T + w["encoder.bias"]).relu()
    z = z * (z >= z.topk(5).values[:, -1:] if sparsity == "topk" else z > 1)
    sae = read_checkpoint(content, "ae.pt", layer=1, sparsity=sparsity).sae
    np.testing.assert_allclose(sae.encode(x).toarray(), z / 2, atol=1e-4)
    torch.testing.assert_close(
        sae.reconstruct(x), (z @ w["decoder.weight"].T + w["b_dec"]) * factor, atol=1e-3, rtol=0
    )


def test_pickled_code_is_refused_without_running(tmp_path):
    class Payload:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    with pytest.raises(InputError, match="pickled Python objects"):
        read_checkpoint(saved({"w_enc": Payload()}), "bad.pt")
    assert not (tmp_path / "ran").exists()


BAD_CHECKPOINTS = {
    "truncated": (lambda: safetensors.torch.save(interprot())[:-9], {}),
    "truncated, damaged": (lambda: saved(interplm())[:-200], {}),
    "not a safetensors": (lambda: b"hello, world", {}),
    "known layout": (lambda: saved({"weight": torch.ones(2)}), {}),
    "lacks the tensor 'b_pre'": (
        lambda: saved({k: v for k, v in interprot().items() if k != "b_pre"}),
        {},
    ),
    "'b_enc' has shape": (lambda: saved(interprot() | {"b_enc": torch.ones(7)}), {}),
    "has width 100": (lambda: saved(interprot(d=100)), {}),
    "width 480, but .* 320": (
        lambda: saved(interprot(d=480)),
        {"model": "facebook/esm2_t6_8M_UR50D", "layer": 1},
    ),
    "which layer": (lambda: saved(interprot()), {}),
    "layer of .* is 7": (lambda: saved(interprot()), {"layer": 7}),
    "format version 2": (
        lambda: safetensors.torch.save(interprot(), {"livepapers": '{"format": 2}'}),
        {},
    ),
}


@pytest.mark.parametrize("message", BAD_CHECKPOINTS)
def test_bad_checkpoints_name_the_cause(message, tmp_path):
    make, options = BAD_CHECKPOINTS[message]
    (tmp_path / "sae.bin").write_bytes(make())
    with pytest.raises(InputError, match=message):
        proteins.load_lens(tmp_path / "sae.bin", **options)


def test_a_checkpoint_loads_by_hub_name_from_the_hub_cache(tmp_path, monkeypatch, lens):
    from huggingface_hub import constants

    from livepapers import hub

    model = str(hub.cached_model(lens.model))
    repository = tmp_path / "models--someone--saes"
    (repository / "snapshots/abc/layer_3").mkdir(parents=True)
    (repository / "snapshots/abc/layer_3/ae.pt").write_bytes(saved(interplm()))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("abc")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    loaded = proteins.load_lens("someone/saes/layer_3/ae.pt", model=model)
    assert (loaded.layer, loaded.latents) == (3, 50)
    with pytest.raises(InputError, match="could not be downloaded"):
        proteins.load_lens()


@pytest.mark.gpu
def test_cuda_matches_the_cpu_tightly_in_float32_and_by_cosine_in_float16(lens, ras):
    gpu, sequences = proteins.load_lens(device="cuda"), [ras, ras[:70], ras * 7]
    for on_gpu, on_cpu in zip(gpu.encode(sequences), lens.encode(sequences), strict=True):
        a, b = on_gpu.toarray().ravel(), on_cpu.toarray().ravel()
        assert a @ b / np.linalg.norm(a) / np.linalg.norm(b) > 0.99
    gpu.esm.runner.reduced_precision = False
    torch.testing.assert_close(
        gpu.esm.hidden(sequences, 4), lens.esm.hidden(sequences, 4), atol=2e-3, rtol=1e-3
    )
    assert proteins.steer(gpu, ras, 7, [gpu.activations(ras)[:, 7]]).largest_logit_change == (0,)
