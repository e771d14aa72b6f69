import pytest

from livepapers import proteins
from livepapers.proteins.sequences import Record


@pytest.fixture(scope="session")
def lens():
    return proteins.load_lens(device="cpu")


@pytest.fixture(scope="session")
def atlas():
    return proteins.load_atlas()


@pytest.fixture(scope="session")
def ras(atlas):
    return atlas.sequence("2CE2_A")


@pytest.fixture(scope="session")
def short_chains(atlas):
    """Sixty real, unrelated chains that the model reads quickly."""
    table = atlas.proteins
    short = table[table["has_structure"] & (table["sequence"].str.len() < 70)].head(60)
    return [Record(name, sequence) for name, sequence in short["sequence"].items()]


@pytest.fixture(scope="session")
def stock_model(lens):
    from transformers import AutoTokenizer, EsmForMaskedLM

    return EsmForMaskedLM.from_pretrained(lens.model).eval(), AutoTokenizer.from_pretrained(
        lens.model
    )
