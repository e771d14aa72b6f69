"""The shipped examples: what they are, loading them, and computing them again from the models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from livepapers.errors import check_choice
from livepapers.progress import Progress, portion, silent
from livepapers.w2sg.embedding import Loader, load_encoder
from livepapers.w2sg.labels import Labels
from livepapers.w2sg.molecules import describe
from livepapers.w2sg.pool import ModelChoice, embed_pool
from livepapers.w2sg.ranking import sweep
from livepapers.w2sg.storage import load_study
from livepapers.w2sg.study import Study

DATA = Path(__file__).parent / "data"
STRONG_MODEL = "sentence-transformers/all-mpnet-base-v2"
WEAK_MODELS = (
    "google/bert_uncased_L-2_H-128_A-2",
    "sentence-transformers/all-MiniLM-L6-v2",
    "intfloat/e5-small-v2",
    "distilbert/distilbert-base-uncased",
    "distilbert/distilgpt2",
)
MAX_TOKENS = 48


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    unit: str = ""  # of a numeric label
    molecules: bool = False


EXAMPLES = {
    "products": Example(
        "Product reviews",
        "Is a sentence from a product review positive? The default settings were chosen on "
        "this task.",
    ),
    "tweets": Example(
        "Tweets", "Is a tweet-like message positive? An independent test: nothing was tuned on it."
    ),
    "films": Example(
        "Film reviews",
        "Is a sentence from a film review positive? An independent test: nothing was tuned on it.",
    ),
    "freesolv": Example(
        "Molecules (analogue)",
        "FreeSolv: a molecule's hydration free energy. An analogue of the paper's experiment, "
        "with fingerprints and descriptors in place of neural networks. Nothing was tuned on it.",
        unit="kcal/mol",
        molecules=True,
    ),
}


def load_example(name: str = "products") -> Study:
    """A shipped study: "products", "tweets", "films" or "freesolv". It needs no model."""
    check_choice("The example", name, EXAMPLES)
    return _stored(name)


@cache
def _stored(name: str) -> Study:
    return load_study(DATA / f"{name}.npz")


def recompute_example(
    name: str,
    *,
    progress: Progress = silent,
    cache: Path | None = None,
    load: Loader = load_encoder,
) -> Study:
    """Run the models on a shipped example's rows, and analyse them afresh."""
    shipped = load_example(name)
    assert shipped.texts is not None and shipped.labels is not None
    return compute_example(name, shipped.texts, shipped.labels, progress, cache, load)


def compute_example(
    name: str,
    texts: Sequence[str],
    labels: Labels,
    progress: Progress = silent,
    cache: Path | None = None,
    load: Loader = load_encoder,
) -> Study:
    making = portion(progress, 0, 0.85)
    if EXAMPLES[name].molecules:
        pool = describe(texts, making)
    else:
        pool = embed_pool(
            texts,
            ModelChoice(STRONG_MODEL),
            [ModelChoice(model) for model in WEAK_MODELS],
            max_tokens=MAX_TOKENS,
            cache=cache,
            progress=making,
            load=load,
        )
    study = pool.compare(labels, texts, portion(progress, 0.85, 0.97))
    swept = sweep(study, portion(progress, 0.97, 1))
    return replace(study, notices=pool.notices, swept=swept)  # unused fingerprint bits are no news
