import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from livepapers import InputError, parity
from livepapers.parity.labelled import template

WEIGHTS_V1 = Path(__file__).with_name("weights-v1.npz")


def read(text):
    return parity.read_strings(text.encode(), "mine.csv")


@pytest.mark.parametrize(
    "text",
    [
        "string,label\naab,1\nb,0\nab,0\n",
        "string,label\n001,1\n1,0\n01,0\n",
        "Label ; Word\n+1;AAB\n\n−1;b\n-1; ab \n+1;aab\n",
        "string\tclass\n'001\tTRUE\n'1\tFalse\n'01\tno\n",
        "string,label\naab,1E+00\nb,-1.0\nab,-１\n",
        "string;label\naab;1,0\nb;0,0\nab;0,0\n",
    ],
)
def test_spellings_of_a_table_are_one_language_and_keep_leading_zeros(text):
    table = read(text)
    assert (table.members, table.others) == (("aab",), ("ab", "b"))


@pytest.mark.parametrize("kind", ["excel", "parquet"])
def test_text_cells_keep_leading_zeros_and_numeric_cells_get_a_warning(kind):
    def saved(strings):
        file = io.BytesIO()
        getattr(pd.DataFrame({"string": strings, "label": [1, 0]}), f"to_{kind}")(file, index=False)
        return parity.read_strings(file.getvalue())

    assert saved(["0010", "10"]).members == ("aaba",)
    assert "leading zeros" not in " ".join(saved(["0010", "10"]).notices)
    assert "leading zeros" in " ".join(saved([110, 10]).notices)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("ab,1\nabc,0", "row 3, column 'string' is 'abc', with 'c' at position 3"),
        ("01,1\n012,0", "with '2' at position 3"),
        ("ab,1\nb,1\nAB,0", "row 4 labels 'AB' no, but row 2 labels it yes"),
        ("ab,1\n01,0", "Use a and b throughout"),
        ("ab,1\n,0", "row 3, column 'string' is empty"),
        ("ab,maybe", "row 2, column 'label' is 'maybe'"),
        ("ab,1\nb,", "row 3, column 'label' is blank"),
        ("ab,1\nb,0\na,-1", "both 0 and -1"),
        ("1.01E+15,1", "a spreadsheet seems to have made it a number"),
        ("a" * 65 + ",1", "65 letters; the limit is 64"),
        ("ab,1\n" * 50_001, "more than 50,000 rows"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_table_gets_its_place_and_cause(rows, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(f"string,label\n{rows}\n")


def test_the_template_trains_exactly_as_its_pattern_does():
    from_table, from_pattern = (
        parity.train(parity.Settings(task, 5, steps=200))
        for task in (read(template()), parity.Regex(".*ab"))
    )
    assert from_table.loss == pytest.approx(from_pattern.loss, rel=1e-12)


def test_a_table_sets_the_lengths_and_may_skip_some():
    run = parity.train(parity.Settings(read(f"string,label\nab,1\n{'b' * 40},0\n"), steps=200))
    assert list(run.training.lengths) == [2, 40] and run.accuracy[-1] == 1


def test_saved_weights_open_as_the_same_model_and_in_numpy(tmp_path):
    run = parity.train(parity.Settings(parity.Regex("a.*"), np.int64(4), steps=50))
    parity.save_weights(run, tmp_path / "run.npz")
    assert parity.load_model(tmp_path / "run.npz").output("abb") == run.model().output("abb")
    with np.load(tmp_path / "run.npz") as archive:
        assert (archive["W"] == run.W).all()
        assert json.loads(archive["settings"].item())["task"] == "The pattern a.*"


def test_version_1_of_the_weights_file_keeps_opening():
    fresh = parity.train(parity.Settings(max_length=2, eta=2.0, steps=10)).model()
    assert parity.load_model(WEIGHTS_V1).output("ab") == pytest.approx(fresh.output("ab"))


def test_a_newer_or_damaged_weights_file_gets_a_message():
    def archive(**changes):
        file = io.BytesIO()
        with np.load(WEIGHTS_V1) as original:
            np.savez(file, **{**original, **changes})
        return file.getvalue()

    with pytest.raises(InputError, match="format version 2"):
        parity.load_model(archive(format_version=2))
    pickled = np.array([{}], dtype=object)
    for content in (archive(W=np.zeros((1, 3, 3))), archive(u=pickled), archive()[:200], b"text"):
        with pytest.raises(InputError, match=r"damaged|not a zip"):
            parity.load_model(content)
