"""The examples need no model; these are for recomputing them and for embedding texts offline."""

from livepapers.hub import fetch_model
from livepapers.progress import Progress, portion
from livepapers.w2sg.examples import STRONG_MODEL, WEAK_MODELS


def prefetch(progress: Progress) -> None:
    models = (*WEAK_MODELS, STRONG_MODEL)
    for done, model in enumerate(models):
        fetch_model(model, portion(progress, done / len(models), (done + 1) / len(models)))
