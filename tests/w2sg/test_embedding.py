import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
import transformers

from livepapers import InputError, cli, w2sg
from livepapers.hub import fetch_model
from livepapers.progress import Cancelled
from livepapers.w2sg.encoder import Encoder
from livepapers.w2sg.pool import ModelChoice, embed_pool
from tests.w2sg.samples import TINY_MODEL

TEXTS = ["Good.", "It broke after two days, and nobody answered.", "very " * 30, "one two"]
SMALL = {"vocab_size": 30522, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
CONFIGS = {
    "gpt2": lambda: transformers.GPT2Config(**SMALL),
    "llama": lambda: transformers.LlamaConfig(**SMALL, intermediate_size=32),
    "t5": lambda: transformers.T5Config(**SMALL, d_ff=32, d_kv=8, num_decoder_layers=1),
}


@pytest.fixture(scope="module")
def encoder():
    return Encoder(TINY_MODEL, device="cpu")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(fetch_model(TINY_MODEL), tmp_path / "model")


@pytest.mark.parametrize("kind", ["bert", *CONFIGS])
def test_every_layer_is_that_of_the_unmodified_model_on_each_text_alone(kind, copy):
    tokenizer = transformers.AutoTokenizer.from_pretrained(copy)
    if kind in CONFIGS:
        tokenizer.save_pretrained(copy)
        transformers.AutoModel.from_config(CONFIGS[kind]()).save_pretrained(copy)
    model = transformers.AutoModel.from_pretrained(copy).eval()
    model = model.get_encoder() if kind == "t5" else model
    layers, truncated = Encoder(str(copy), device="cpu").encode(TEXTS, 16)
    assert truncated == 1
    for row, text in enumerate(TEXTS):
        ids = tokenizer(text, truncation=True, max_length=16, return_tensors="pt").input_ids
        with torch.inference_mode():
            states = model(input_ids=ids, output_hidden_states=True).hidden_states
        assert np.allclose(layers[:, row], torch.cat(states).mean(dim=1), atol=1e-4)


def test_a_model_without_a_vocabulary_is_refused(copy):
    for file in ("vocab.txt", "tokenizer.json"):
        (copy / file).unlink(missing_ok=True)
    with pytest.raises(InputError, match=r"no tokenizer files|cannot be loaded"):
        Encoder(str(copy))


def test_a_text_that_just_fits_is_not_counted_as_truncated(encoder):
    assert [encoder.encode(["one two"], limit)[1] for limit in (4, 3)] == [0, 1]
    assert encoder.encode(["word " * 510, "word " * 511], 8192)[1] == 1  # the model's own limit


def test_the_cache_goes_by_content_and_rebuilds_a_damaged_file(encoder, tmp_path):
    loads = []

    def embed(texts, **options):
        def load(name, progress):
            loads.append(name)
            return encoder

        return np.array(w2sg.embed(texts, TINY_MODEL, cache=tmp_path, load=load, **options).layers)

    first = embed(TEXTS)
    assert np.array_equal(embed(list(TEXTS)), first)
    assert len(loads) == 1
    next(tmp_path.glob("*.npy")).write_bytes(b"\x93NUMPY")
    assert np.array_equal(embed(TEXTS), first)
    assert not np.allclose(embed([*TEXTS[:3], "one too"]), first)
    assert not np.allclose(embed(TEXTS, max_tokens=8), first)
    assert len(loads) == 4


def test_cancelling_leaves_nothing_behind(encoder, tmp_path):
    def progress(share, stage):
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        w2sg.embed(
            TEXTS * 80, TINY_MODEL, cache=tmp_path, progress=progress, load=lambda *_: encoder
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"model_type": "mine", "auto_map": {"AutoModel": "mine.Model"}},
            "needs code from its own",
        ),
        ({"model_type": "mine"}, "cannot be loaded"),
        ({"num_hidden_layers": 3}, "is incomplete"),
    ],
)
def test_a_model_that_cannot_be_used_is_named(change, message, copy, monkeypatch):
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(config | change))
    monkeypatch.chdir(copy.parent)
    with pytest.raises(InputError, match=f"'model' {message}"):
        w2sg.embed(TEXTS, "model")


@pytest.mark.parametrize(
    ("text", "layers"),
    [
        ("a/b", [0, 1, 2, 3]),
        ("a/b: LAST", [3]),
        ("a/b:0, 2-3,2", [0, 2, 3]),
        (r"C:\a", [0, 1, 2, 3]),
    ],
)
def test_layers_are_chosen_after_a_colon(text, layers):
    assert ModelChoice.parse(text).resolve(4, "all") == layers


@pytest.mark.parametrize(
    ("texts", "strong", "weak", "message"),
    [
        (TEXTS * 10, ":2", ":7", "no layer 7; its layers are 0 to 2"),
        (TEXTS * 10, ":all", "", "takes one layer"),
        (TEXTS * 10, "", ":top", "write all, last"),
        (TEXTS, "", "", "too few rows: 4"),
        (["a", " "] * 20, "", "", "Text 2"),
    ],
)
def test_bad_choices_are_explained(texts, strong, weak, message, encoder):
    with pytest.raises(InputError, match=message):
        choices = [ModelChoice.parse(TINY_MODEL + layers) for layers in (strong, weak)]
        embed_pool(texts, choices[0], choices[1:], load=lambda *_: encoder)


def test_the_command_embeds_texts_and_its_saved_embeddings_rank_alike(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    study = w2sg.load_example()
    pd.DataFrame({"text": study.texts, "good": study.labels.values})[:90].to_csv("t.csv")
    models = f"--strong {TINY_MODEL} --weak {TINY_MODEL} --max-tokens 20 --save-embeddings e.npz"
    cli.main(f"w2sg rank --texts t.csv --label-column good {models} --out a.csv".split())
    assert "at 20 tokens for bert_uncased" in capsys.readouterr().err
    cli.main(["w2sg", "rank", "--strong", "e.npz", "--weak", "e.npz", "--out", "b.csv"])
    first, second = pd.read_csv("a.csv"), pd.read_csv("b.csv")
    assert "student_error" in first
    assert len(first) == 2
    assert np.allclose(first.m1, second.m1)


@pytest.mark.gpu
def test_the_gpu_agrees_with_the_cpu(encoder):
    expected = encoder.encode(TEXTS, 64)[0]
    exact = Encoder(TINY_MODEL, device="cuda", reduced_precision=False).encode(TEXTS, 64)[0]
    assert np.allclose(exact, expected, atol=1e-4)
    reduced = Encoder(TINY_MODEL, device="cuda").encode(TEXTS, 64)[0]
    cosines = torch.cosine_similarity(torch.tensor(reduced), torch.tensor(expected), dim=2)
    assert cosines.min() > 0.99
