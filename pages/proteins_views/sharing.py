"""The tour, the report and the notebook code."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from livepapers import InputError
from livepapers.charts import Chart
from livepapers.proteins import claims
from livepapers.proteins.figures import experiments, latent
from livepapers.proteins.figures.style import latent_name
from livepapers.reports import Report
from pages._tour import Step
from pages._uploads import uploaded
from pages.proteins_views.claims import measured
from pages.proteins_views.latent import describe, in_band
from pages.proteins_views.protein import leading_latents
from pages.proteins_views.study import ORDERS, Reading, Study, answer
from pages.proteins_views.toolkit import shipped_probes
from pages.proteins_views.viewer import show_viewer


def _reading(study: Study) -> Reading:
    if study.reading is None:
        raise study.problem or InputError("Choose a protein in the sidebar.")
    return study.reading


def _features(study: Study) -> tuple[str, Chart]:
    reading = _reading(study)
    firing = len(np.unique(reading.activations.indices))
    return (
        "ESM-2 learnt from millions of protein sequences, with no labels. We split its view into "
        f"{study.toolkit.latents:,} features; {firing:,} switch on in {reading.protein.name}. "
        "Each row is one, lit where it fires.",
        leading_latents(study, reading),
    )


def _in_3d(study: Study) -> tuple[str, Callable[[], None]]:
    reading = _reading(study)
    track, top = study.track(reading)
    return (
        f"The model never saw a structure, yet feature {latent_name(study.latent, study.atlas)} "
        f"picks out one place: it passes half its maximum on {(track > top / 2).sum():,} of "
        f"{len(track):,} residues, in orange.",
        partial(show_viewer, reading.protein, track, top, "prot_tour_viewer", height=440),
    )


def _elsewhere(study: Study) -> tuple[str, Chart]:
    if study.atlas is None or not (examples := in_band(study.atlas.examples(study.latent), 3)):
        raise InputError("This step needs a latent with examples in the atlas.")
    return (
        f"Here are the {len(examples)} proteins where the same feature is strongest, out of "
        f"{study.atlas.about['proteins']:,}. Read down the orange columns: different proteins, "
        "one recurring pattern.",
        latent.aligned_examples(examples),
    )


def _neurons(study: Study) -> tuple[str, Chart]:
    concepts = claims.neuron_comparison()
    wins, losses = (
        (concepts["sae"] > concepts["neuron"]).sum(),
        (concepts["sae"] < concepts["neuron"]).sum(),
    )
    return (
        "Each point is a known piece of biology. Above the line, one feature tracks it better "
        f"than any one of the model's own neurons: that happens for {wins} of {len(concepts)}, "
        f"and a neuron wins for {losses}.",
        latent.latents_against_neurons(concepts),
    )


def _prediction(study: Study) -> tuple[str, Chart]:
    probe = shipped_probes()["location"]
    sae, raw, _, guess = probe.scores["score"]
    return (
        "From the features alone, a simple model says where in the cell an unseen protein lives "
        f"{sae:.0%} of the time, against {raw:.0%} from the raw model and {guess:.0%} by "
        "guessing. Unlike the raw model, it can name the features behind each answer.",
        experiments.probe_scores(probe),
    )


TOUR = [
    Step("A language model reads a protein", {}, _features),
    Step("One feature marks one place", {}, _in_3d),
    Step("It means the same in other proteins", {}, _elsewhere),
    Step("Features against the model's own neurons", {}, _neurons),
    Step("From features to predictions", {}, _prediction),
]


def report(study: Study) -> Report:
    charts, tables = [], {}
    assumptions = {
        "Autoencoder": study.toolkit.name,
        "Latent": latent_name(study.latent, study.atlas),
    }
    if reading := study.reading:
        charts.append(leading_latents(study, reading))
        filters = reading.filters
        assumptions |= {
            "Protein": f"{reading.protein.name} ({len(reading.protein.sequence):,} residues)",
            "Structure": reading.protein.structure_source or "None",
            "Ranking": ORDERS[filters["order"]],
            "Region": "{} to {}".format(*filters["region"])
            if filters["region"]
            else "The whole protein",
            "Residues active": "{:.0%} to {:.0%}".format(*filters["share"]),
            "Pattern class": ", ".join(filters["patterns"]) or "Any",
            "Single-amino-acid latents": "Included" if filters["generic"] else "Left out",
        }
        columns = {
            "latent": "Latent",
            "label": "Label",
            "f1": "Held-out F1",
            "peak_at": "Peak at",
            "maximum": "Maximum",
        }
        tables["The leading latents"] = (
            reading.ranked.head(15).reset_index()[list(columns)].rename(columns=columns)
        )
    if study.atlas is not None:
        assumptions["Atlas"] = f"{study.atlas.about['proteins']:,} proteins"
        assumptions["Evidence for this latent"] = describe(study.atlas, study.latent)
        if examples := in_band(study.atlas.examples(study.latent), 3):
            charts += [
                latent.aligned_examples(examples),
                latent.amino_acid_preference(study.atlas, study.latent),
            ]
    caveat = (
        "Labels are generated from measured associations. They are hypotheses to test, not "
        "annotations."
    )
    return Report(answer(study), charts, assumptions, measured(study), [caveat], tables)


def notebook(study: Study) -> str:
    reading = _reading(study)
    sequence, own_atlas = reading.protein.sequence, study.atlas is uploaded("prot_atlas_upload")
    file = '"mine.atlas"' if own_atlas else ""
    atlas = "None" if study.atlas is None else f"proteins.load_atlas({file})"
    filters = ", ".join(f"{name}={value!r}" for name, value in reading.filters.items())
    return (
        "from livepapers import proteins\n\n"
        f'sequence = "{sequence}"\n'
        f"activations = proteins.load_lens({study.toolkit.arguments}).activations(sequence)\n"
        f"track = activations[:, {study.latent}]\n"
        f"ranked = proteins.rank_latents(activations, {atlas}, {filters})\n"
    )


def unlinked(study: Study) -> str | None:
    too_long = study.source == "paste" and "prot_sequence" not in st.query_params
    files = any(
        uploaded(key) is not None
        for key in ("prot_sae_upload", "prot_atlas_upload", "prot_labelled")
    )
    if study.source == "file" or too_long or files:
        return (
            "A link cannot carry uploaded files or a long pasted sequence. Send those too, or "
            "send the report or the downloads on the Protein tab."
        )
    return None
