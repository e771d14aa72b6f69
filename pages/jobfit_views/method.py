"""The Method tab."""

import pandas as pd
import streamlit as st

from livepapers.jobfit import Scenario
from livepapers.jobfit.sharing import assumptions
from livepapers.jobfit.wording import DISCLAIMER

_MODEL = r"""
A job has tasks, and each task needs some skills. Every skill $j$ has two subskills: **deciding**
what to do ($\ell = 1$) and **doing** it ($\ell = 2$), of difficulty $s_{j\ell}$. A worker's ability
$X_{j\ell}$ scatters around a curve $E_\ell(s)$ that falls with difficulty, and the subskill's error
is $\zeta_{j\ell} = 1 - X_{j\ell}$. A skill is drawn once for all the tasks that use it.

$$
P = \Pr\Big[\, f_{\,i}\big(\, g_{\,j \in T_i}\; h(\zeta_{j1}, \zeta_{j2})\big) \le \tau \Big]
$$

Averaging many errors leaves little scatter, so $P$ jumps where the mean error crosses $\tau$. It
goes from $\theta$ to $1-\theta$ within $\gamma$ of that critical ability:

$$
\gamma = \frac{L \sqrt{\mathrm{MaxDisp} \cdot \ln(1/\theta)}}{\mathrm{MinDer}}
$$

$L$ is the largest weight of one subskill, MaxDisp measures the noise, and MinDer is the least rate
at which ability lowers the mean error. Two workers on the wrong side of this cliff can be on the
right side together, and an AI that lifts the weaker of two workers over it closes their gap.
"""

_COMPUTING = r"""
| Rules | Method |
|---|---|
| Sums and averages | Fourier inversion of the exact characteristic function |
| The same, with dependence | The same, integrated over the shared draw |
| Lockstep, $p = 1$ | Root finding in the shared draw |
| Worst at every step | A product formula, for any $p$ |
| Worst skill of the worst task | A product of inversions, one for each skill |
| Other mixtures | Scrambled Sobol points, with an error bar from 8 replicates |
"""

_ORIGINS = r"""
- **From the paper:** the framework, the numbering of its results, and that it treats dependence.
- **From the paper, as summaries report it:** subskills, profiles, noises and rules; what its three
  results say; the mirrored split.
- **Our reconstruction:** the form of dependence; the constants in $\gamma$; sharing by subskill,
  and trust; weights; the conserving split with summed errors; every preset.
- **Our additions:** jobs built from O\*NET data; decision shares by rule; reach; the background
  weight; sketches; planning, fitting and rosters.

We did not see the paper's case-study vectors or its graph, and do not reproduce its values. The
GenAI preset stands for a 2022 model; fit a current one under Your data. O\*NET data is used under
[CC BY 4.0](https://creativecommons.org/licenses/by/4.0/).
"""


def show(scenario: Scenario) -> None:
    st.subheader("The model", anchor=False)
    st.markdown(_MODEL)
    st.info(DISCLAIMER, icon=":material/info:")
    st.subheader("What is the paper's and what is ours", anchor=False)
    st.markdown(_ORIGINS)
    st.subheader("How success is computed", anchor=False)
    st.markdown(_COMPUTING)
    st.subheader("This scenario's assumptions", anchor=False)
    table = pd.DataFrame(assumptions(scenario).items(), columns=["Assumption", "Value and source"])
    st.dataframe(table, hide_index=True, height="content", alt="Every assumption, with its source")
