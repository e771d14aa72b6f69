"""The formulas, the closed form that is valid here, and what is ours."""

import numpy as np
import streamlit as st

from livepapers.performative import closed_forms
from livepapers.performative.study import Study
from livepapers.performative.wording import MODEL_NOTE, percent
from livepapers.wording import decimal

_MODEL = r"""
An outcome is yes or no. Its rate $p_t$, the prediction $\theta_t$ and the natural rate $\pi$ are
measured from 50% in these formulas, so they lie in $[-\tfrac12, \tfrac12]$.

$$
p_{t+1} = \alpha\,\theta_t + \beta\,p_t + c, \qquad
\beta = (1-|\alpha|)\,\lambda, \qquad c = (1-|\alpha|)(1-\lambda)\,\pi
$$

A prediction is scored on $q_t = p_{t+1}$ in slow deployment and on $q_t = p_t$ in rapid
deployment. Its Brier score is squared bias plus the outcome's variance:

$$
\ell_t = (\theta_t - q_t)^2 + (\tfrac14 - q_t^2)
= a\,\theta_t^2 - 2\,\theta_t\,(b\,p_t + d) + \tfrac14
$$

with $(a, b, d) = (1-2\alpha, \beta, c)$ if slow and $(1, 1, 0)$ if rapid. The optimiser,
**performative risk minimisation (PRM)**, minimises $\sum_{t<T} \gamma^t \ell_t$, so it will accept
bias to make the outcome more certain. The **naive** policy repeats the last scored rate.
**Bias** is $\theta_t - q_t$, and **shift** is $p_t$ minus the rate in a world with $\alpha = 0$.

The solver is dynamic programming on a piecewise quadratic value function. It is exact under the
bounds, whether or not the problem is convex.
"""

_OWNERSHIP = """
| Part | Whose |
|---|---|
| Sequential PRM for binary outcomes under a linear shift; two impact measures; PRM can have \
larger side effects | The paper's, from its abstract |
| Bias and mean shift as the measures; slow and rapid deployment; the drug and traffic examples \
| The paper's, as reported in summaries |
| The equations above and the naive policy | Our reconstruction, unverified against the paper |
| Closed forms, regimes, the solver and the maps | Derived by us for that model |
| Estimators, learners, penalties and the stories' numbers | Our choice |
| Fitting a log (Kalman or binomial likelihood, profile intervals) and the dither plan \
| Ours, beyond the paper |
"""

_LIMIT = r"""
$$
\theta_\infty = \frac{bc/(1-\beta) + d}
{a - \alpha b \left(\frac{1}{1-\beta} + \frac{\gamma}{1-\gamma\beta}\right)}, \qquad
p_\infty = \frac{\alpha\,\theta_\infty + c}{1-\beta}
$$
"""
_PATH = r"""
$$
\theta_t = \theta_\infty + k\,\omega^t (p_0 - p_\infty), \qquad \omega = \beta + \alpha k, \qquad
k = \frac{2b}{a + \sqrt{a^2 - 4\gamma\alpha b\,(\alpha b + a\beta)/(1-\gamma\beta^2)}}
$$
"""
_ONE_PERIOD = r"""
$$
\theta = \operatorname{clip}\frac{b\,p + d}{a} \;\text{ if } a > 0, \qquad
\theta = \tfrac12 \operatorname{sign}(b\,p + d) \;\text{ otherwise}
$$
"""
_TWO_RAPID = r"""
$$
\theta_0 = \operatorname{clip}\frac{p_0 + \gamma\alpha y}{1 - \gamma\alpha^2},
\qquad y = \beta p_0 + c
$$
"""
_TWO_SLOW = r"""
$$
\theta_0 = \text{the best of } \pm\tfrac12, \;\;
\operatorname{clip}\frac{y \pm \gamma\alpha\beta/2}{a}, \;\;
\operatorname{clip}\frac{a y + \gamma\alpha\beta(\beta y + c)}{a^2 - \gamma\alpha^2\beta^2},
\qquad y = \beta p_0 + c
$$

where a fraction counts only if $a$ and its denominator are positive.
"""


def show(study: Study) -> None:
    st.subheader("The model", anchor=False)
    st.markdown(f"**{MODEL_NOTE}** We have not seen the paper's equations.\n{_MODEL}")
    st.subheader("The closed form at these settings", anchor=False)
    st.markdown(_closed_form(study))
    st.subheader("What is the paper's, and what is ours", anchor=False)
    st.markdown(_OWNERSHIP)


def _closed_form(study: Study) -> str:
    scenario, world, theta = study.scenario, study.scenario.world, study.solution.theta
    if scenario.horizon in (1, 2):
        if scenario.horizon == 1:
            formulas, first = f"With one period:\n{_ONE_PERIOD}", closed_forms.one_period(world)
        else:
            opening = _TWO_SLOW if world.slow else _TWO_RAPID
            formulas = f"The first of two predictions:\n{opening}\nThe last:\n{_ONE_PERIOD}"
            first = closed_forms.two_periods(world)[0]
        return (
            f"{formulas}\nThis gives a first prediction of {percent(float(first))}; the solver "
            f"gives {percent(theta[0])}."
        )
    if scenario.horizon:
        return "There is none for this horizon, only for one period, two, or an infinite horizon."
    if path := closed_forms.endless_path(scenario):
        formula = path.theta_inf + path.k * path.omega ** np.arange(100) * (world.p0 - path.p_inf)
        gap = 100 * np.abs(formula - theta[:100]).max()
        return (
            f"No bound binds, so the whole path has a formula:\n{_LIMIT}{_PATH}\nHere the "
            f"prediction tends to {percent(path.theta_inf)} and the rate to {percent(path.p_inf)}, "
            f"with k = {decimal(path.k, 3)} and ω = {decimal(path.omega, 3)}. Over 100 periods the "
            f"formula is within {gap:.0e} points of the solver."
        )
    invalid = (
        "The formula for the whole path is not valid here: it needs a convex problem in which no "
        "prediction reaches 0% or 100%, and clipping it gives a wrong answer. The path comes from "
        "the solver."
    )
    if study.regime != closed_forms.Regime.INTERIOR:
        return invalid
    limit = percent(float(closed_forms.limit_prediction(world)))
    return f"{invalid} Its limit, {limit}, still has a formula:\n{_LIMIT}"
