"""The formulas, whose they are, and computing an example again from its models."""

from pathlib import Path

import numpy as np
import streamlit as st

from livepapers.text import markdown_text
from livepapers.w2sg import rank, recompute_example
from livepapers.w2sg.examples import EXAMPLES, WEAK_MODELS
from pages._work import background
from pages.w2sg_views import models
from pages.w2sg_views.scenario import Scenario

_SPLITS = """flowchart LR
    A[First third] -- true labels --> W([Weak supervisor])
    W -- labels --> B[Second third]
    B -- weak labels --> S([Student])
    B -- true labels --> C([Ceiling])
    S --> T[Last third tests all three]
    C --> T
"""
_METRIC = r"""
Both models are frozen, and each gets a linear ridge head. On $n$ rows, let $K$ be the Gram matrix
of a model's principal directions: those with at least $\alpha$ times the largest variance. A head
with ridge $\beta$ passes labels through a soft projection,

$$
P = \tfrac{K}{n}\left(\tfrac{K}{n} + \beta I\right)^{-1}.
$$

The supervisor loses $(I - P_w)\,y$ of the labels, and the student inherits only the part of that
loss which it can express. So its squared distance from the ceiling is (Theorem 3.8)

$$
\mathrm{PredGap} \approx \tfrac1n \lVert P_s (I - P_w)\, y \rVert^2 .
$$

Without labels, take the worst $y$ (Corollaries 5.1 and 5.2) or an average one:

$$
m_1 = \lVert P_s (I - P_w) \rVert, \qquad m_2 = \lVert P_s (I - P_w) P_s \rVert, \qquad
m_F = \lVert P_s (I - P_w) \rVert_F^2 \,/\, \lVert P_s \rVert_F^2 .
$$

Compare values only for one strong model, one set of rows and one setting.
"""
_ORIGINS = """
- **The paper's**, as reported in a detailed summary (we could read only the paper's opening):
  the theorems, m₁, m₂ and the toy's outcome.
- **Our choice:** the thresholds, ridges, centring and scaling, settled on product reviews. The
  paper's values were not available.
- **Our derivation:** the average case mF, the form of the second bound, and computing everything
  from the two spectra and their overlap.
- **Our reconstruction:** the two simulations.
- **Our experiments:** the tasks, models, baselines and intervals. The paper uses far larger models,
  and also classifiers and fine-tuning, which the theory does not cover.
"""


def show(scenario: Scenario) -> None:
    st.subheader("The metric", anchor=False)
    st.markdown(_METRIC)
    st.subheader("The check", anchor=False)
    st.mermaid_chart(_SPLITS)
    st.markdown(
        "The thirds take each role in turn, over three shuffles. Heads have a ridge of 0.001 "
        "whatever the sliders say, so the measured errors stay put while the metric moves. "
        "Correlations are Spearman's, signed so that positive means the right order, with 95% "
        "bootstrap intervals over supervisors."
    )
    st.subheader("What is the paper's and what is ours", anchor=False)
    st.markdown(_ORIGINS)
    if scenario.task in EXAMPLES:
        _show_recompute(scenario)


def _show_recompute(scenario: Scenario) -> None:
    task, example, cache = scenario.task, EXAMPLES[scenario.task], models.visitor_cache()
    st.subheader("Check the shipped example", anchor=False)
    cost = (
        "That needs RDKit."
        if example.molecules
        else f"That downloads {len(WEAK_MODELS) + 1} models (1.3 GB) and takes minutes on a CPU."
    )
    about = f"The example ships as spectra, overlaps and predictions. You can rebuild it. {cost}"
    st.markdown(about)
    if scenario.study.notices:
        st.caption(markdown_text(" ".join(["When it was built:", *scenario.study.notices])))
    fresh = background(
        "w2s_recompute",
        task,
        lambda progress: recompute_example(
            task, progress=progress, cache=Path(cache.name), load=models.load
        ),
        label="Recomputing the example",
        button=f"Recompute {example.title.lower()} from the models",
    )
    if fresh is None:
        return
    again, shipped = rank(fresh, scenario.settings).columns, scenario.ranking.columns
    m1, error = (np.abs(again[name] - shipped[name]).max() for name in ("m1", "student_error"))
    st.info(
        f"Recomputed for {len(fresh.supervisors)} supervisors. The largest difference from the "
        f"shipped values is {m1:.1g} in m₁ and {error:.1g} in the student's error.",
        icon=":material/fact_check:",
    )
