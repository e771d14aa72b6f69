"""The Method tab."""

import streamlit as st

from pages.parity_views.scenario import Scenario

_MODEL = r"""
Each pair of a position $p$ and a letter has its own one-hot embedding $x_p$. The last token is the
query. There is no bias, residual, MLP or normalisation, and the answer is yes if $T > 0$.

$$
\varphi = \operatorname{softmax}_p\!\left(\frac{x_p^\top W x_L}{\lambda}\right) \qquad
T = \sum_{p=1}^{L} \varphi_p \, u^\top x_p
$$

We call $u^\top x_p$ the token score and $W$ the attention matrix. The loss is the sum over lengths
of the mean logistic loss over that length's strings $I_L$, with labels $y = \pm 1$.

$$
\text{Loss} = \sum_{L} \frac{1}{|I_L|} \sum_{n \in I_L} \ln\left(1 + e^{-y_n T_n}\right)
$$

Training is full-batch gradient descent in two phases, which differ only in attention's step.

$$
u \leftarrow u - \eta \nabla_u \qquad
W \leftarrow W - \begin{cases} \eta\lambda\nabla_W & t < t_0 \\ \eta\nabla_W & t \ge t_0 \end{cases}
$$

The max-margin direction $u^*$ is the shortest $u$ with $y_n u^\top v_n \ge 1$ for every string,
where $v_n = \sum_p \varphi_p x_p$ is the attention output. We check each solution on every string.
"""

_ENGINES = r"""
**Collapsed.** From the zero start, on all strings, symmetry leaves each length of the paper's tasks
two distinct cases. The sum over $2^L$ strings becomes a sum of two terms, with no approximation.
That is how length 64 trains.

**General.** A random start, a held-out share or your own language sums over the strings
themselves: all of them up to length 14, and a sample beyond.

The player shows up to about 200 snapshots of the run. While playing it blends neighbours; paused,
it shows a snapshot exactly. An output of zero counts as wrong, so accuracy starts at 0%.
"""

_ORIGINS = """
| Part | Where it comes from |
|---|---|
| The two tasks, the two phases, a loss of order 1/t, and that parity needs a chain of thought | The paper's abstract |
| The model, loss and schedule, claims C1 to C8, both chains of thought, the regulariser, and η = 0.1, λ = 2, t₀ = 100, L = 6 | A summary of the paper: as reported |
| One-hot embeddings, the zero start, training on every string, no intercept in the margin, the exact form of the trained chain, the other presets, and every threshold | Our choice |
| The exact truncated chain, the two-letter chain, both engines, and the proof that a language cannot be learnt | Our derivation, checked numerically |
"""  # noqa: E501


def show(scenario: Scenario) -> None:
    sections = {"The model": _MODEL, "Two engines": _ENGINES, "The paper's, and ours": _ORIGINS}
    for title, body in sections.items():
        st.subheader(title, anchor=False)
        st.markdown(body)
    engine = "collapsed" if scenario.settings.collapsible else "general"
    st.caption(f"The current run uses the {engine} engine.")
