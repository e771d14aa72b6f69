import gzip
import io
import pickle

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy

from livepapers import InputError, cli, w2sg
from tests.w2sg.samples import noisy_pool, npy, npz

X = np.random.default_rng(0).standard_normal((40, 4)).astype(np.float32)
FRAME = pd.DataFrame(X.astype(float), columns=list("abcd"))
FORMS = {
    "x.npy": npy(X),
    "fortran.npy": npy(np.asfortranarray(X)),
    "big-endian.npy": npy(X.astype(">f8")),
    "x.npy.gz": gzip.compress(npy(X)),
    "x.npz": npz(x=X),
    "packed.npz": npz(np.savez_compressed, x=X),
    "x.safetensors": safetensors.numpy.save({"x": X}, {"made by": "a test"}),
    "wide.parquet": FRAME.to_parquet(),
    "lists.parquet": pd.DataFrame({"id": range(40), "vector": list(X)}).to_parquet(),
    "x.csv": FRAME.to_csv(index=False).encode(),
    "bare.csv": FRAME.to_csv(index=False, header=False).encode(),
    "numbered.csv": pd.DataFrame(FRAME.to_numpy()).to_csv(index=False).encode(),
    "german.csv": FRAME.to_csv(index=False, sep=";", decimal=",").encode("utf-16"),
    "lists.csv": pd.DataFrame({"text": "t", "vector": X.tolist()}).to_csv(index=False).encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_format_gives_the_same_matrix_from_an_upload_and_from_a_path(name, tmp_path):
    (tmp_path / name).write_bytes(FORMS[name])
    for found in (w2sg.read_embeddings(FORMS[name], name), w2sg.read_embeddings(tmp_path / name)):
        assert list(found) == [name]
        assert np.array_equal(found[name], X)


@pytest.mark.parametrize("name", ["x.npy", "x.npz", "x.safetensors"])
def test_uncompressed_files_are_mapped_and_any_damage_gives_a_message(name, tmp_path):
    (tmp_path / name).write_bytes(content := FORMS[name])
    assert isinstance(w2sg.read_embeddings(tmp_path / name)[name], np.memmap)
    for length in range(0, len(content), 23):
        with pytest.raises(InputError, match=name):
            w2sg.read_embeddings(content[:length], name)
    rng = np.random.default_rng(0)
    for _ in range(200):
        damaged = bytearray(content)
        damaged[rng.integers(150)] = rng.integers(256)
        try:
            assert w2sg.read_embeddings(bytes(damaged), name)[name].size <= X.size
        except InputError as error:
            assert name in str(error)


def test_bfloat16_and_torch_pickles():
    import safetensors.torch
    import torch

    tensor = torch.tensor(X).bfloat16()
    found = w2sg.read_embeddings(safetensors.torch.save({"x": tensor}), "x")
    assert np.array_equal(found["x"], tensor.float().numpy())
    torch.save(tensor, stream := io.BytesIO())
    with pytest.raises(InputError, match=r"x\.pt holds pickled"):
        w2sg.read_embeddings(stream.getvalue(), "x.pt")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy(X.astype(object)), "pickled"),
        (npz(x=X.astype(object)), "pickled"),
        (pickle.dumps(X), "pickled"),
        (npy(X[:2]), "too few rows"),
        (npy(X[:, 0]), "rows by features"),
        (npy(np.column_stack([np.arange(40), X])), r"column 1 \(0, 1, 2, …\) looks like an index"),
        (npy(np.column_stack([X, np.arange(40) * 7919 % 1009])), "column 5 .* index or id"),
        (FRAME.to_csv().encode(), "index or id"),
        (FRAME.assign(Sample_ID=1.5).to_csv(index=False).encode(), "'Sample_ID'"),
        (FRAME.assign(label=1).to_parquet(), "'label'"),
        (FRAME.assign(e="word").to_csv(index=False).encode(), "row 2, column 'e' is 'word'"),
        (FRAME.mask(FRAME > 1.3).to_csv(index=False).encode(), "blank"),
        (pd.DataFrame({"v": [*X[:9], X[9, :2]]}).to_parquet(), "must hold 4 numbers"),
        (b'v,w\n"[1 ... 2]",a\n"[1 2]",b\n', "cut short"),
        (npz(indices=X, indptr=X), "sparse"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(content, message):
    with pytest.raises(InputError, match=f"^mine.*{message}"):
        w2sg.read_embeddings(content, "mine")


def test_quantised_features_are_not_taken_for_ids():
    quantised = np.random.default_rng(0).integers(-30_000, 30_000, (40, 50), np.int16)
    assert np.array_equal(w2sg.read_embeddings(npy(quantised), "q")["q"], quantised)


@pytest.mark.parametrize(
    "content",
    [
        b"text,Label\na,no\nb,YES\nc,\nd,yes\n",
        "label\nbof\ncafé\nNA\ncafe\u0301\n".encode(),
        b"verdict\n0\n1\nNA\n1\n",
        npy(np.array([2, 5, np.nan, 5])),
        npz(x=X, labels=np.array(["a", "b", "", "b"])),
    ],
    ids=range(5),
)
def test_labels_are_read_from_tables_and_arrays(content):
    assert np.array_equal(w2sg.read_labels(content).values, [-1, 1, np.nan, 1], equal_nan=True)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    weak, strong, y = noisy_pool()
    monkeypatch.chdir(tmp_path)
    np.save("strong.npy", strong)
    np.savez("weak.npz", **weak)
    np.savez("both.npz", big=strong, **weak)
    pd.DataFrame({"label": y}).to_csv("labels.csv", index=False)
    return tmp_path


@pytest.mark.parametrize(
    "inputs", ["--strong strong.npy --weak weak.npz", "--strong both.npz:big --weak both.npz"]
)
def test_the_command_gives_the_librarys_ranking(inputs, folder, capsys):
    cli.main(f"w2sg rank {inputs} --labels labels.csv --alpha-strong 0 --out out.csv".split())
    weak, strong, y = noisy_pool()
    settings = w2sg.Settings(alpha_strong=0)
    expected = w2sg.rank(w2sg.compare(weak, strong, labels=y, lowest=settings), settings).table
    written = pd.read_csv("out.csv")
    assert np.allclose(written[["m1", "student_error"]], expected[["m1", "student_error"]])
    printed = capsys.readouterr().out
    assert "Of 6 supervisors" in printed
    assert "noise 0.2;" in printed


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ("--strong strong.npy --weak gone.npy", "gone.npy cannot be opened"),
        ("--strong both.npz --weak weak.npz", "both.npz:ARRAY"),
        ("--strong both.npz:huge --weak weak.npz", "no array 'huge'"),
        ("--strong strong.npy --weak strong.npy", "at least one weak"),
        ("--strong strong.npy --weak short.npy", "short.npy has 40 rows but strong.npy has 150"),
        ("--strong strong.npy --weak weak.npz --out weak.npz", "one of the inputs"),
        ("--strong strong.npy --weak weak.npz --label-column y", "needs --labels"),
    ],
)
def test_the_command_explains_bad_input(inputs, message, folder):
    np.save("short.npy", X)
    with pytest.raises(SystemExit, match=message):
        cli.main(f"w2sg rank {inputs}".split())
