"""Two likelihoods of a log, as -2 log L with exact gradients, and their profiles.

A point is (alpha, lam, pi, p0, sigma²). |alpha| has a kink at 0, so every search keeps to one
`side` of it, where the likelihood is smooth.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dtbsv
from scipy.optimize import brentq, minimize

from livepapers.performative.model import Array

THRESHOLD = 3.841459  # the 95% point of chi-squared with one degree of freedom
BOUNDS = ((-0.999, 0.999), (0.0, 0.999), (-0.5, 0.5), (-0.5, 0.5), (0.0, 0.25))
_EDGE = 1e-9  # keeps a rate of exactly 0 or 1 from having no variance


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Counts at index t come from the mean that follows the prediction `theta[t]`."""

    theta: Array
    trials: Array
    successes: Array
    shocks: bool
    heartbeat: Callable[[], None] = lambda: None  # called often, so that it may cancel the work

    def __call__(self, point: Array, side: int) -> tuple[float, Array]:
        alpha, lam, pi, p0, noise = point.tolist()
        keep = 1 - side * alpha
        evaluate = self._kalman if self.shocks else self._binomial
        value, (d_alpha, d_beta, d_c, d_p0, d_noise), _ = evaluate(
            alpha, keep * lam, keep * (1 - lam) * pi, p0, noise
        )
        d_alpha -= side * (d_beta * lam + d_c * (1 - lam) * pi)
        d_lam, d_pi = keep * (d_beta - d_c * pi), keep * (1 - lam) * d_c
        return value, np.array([d_alpha, d_lam, d_pi, d_p0, d_noise])

    def expected(self, point: Array) -> tuple[Array, Array]:
        """Each period's mean as expected before its counts are seen, and that mean's variance."""
        alpha, lam, pi, p0, noise = point.tolist()
        keep = 1 - abs(alpha)
        evaluate = self._kalman if self.shocks else self._binomial
        trail = np.array(evaluate(alpha, keep * lam, keep * (1 - lam) * pi, p0, noise)[2])
        return (trail[:, 0], trail[:, 1]) if self.shocks else (trail, np.zeros_like(trail))

    def _binomial(
        self, alpha: float, beta: float, c: float, p0: float, noise: float
    ) -> tuple[float, tuple[float, ...], object]:
        """The deviance. The recursion and its adjoint are bidiagonal systems, which BLAS solves."""
        band = np.full((2, len(self.theta)), -beta, order="F")
        drive = alpha * self.theta + c
        drive[0] += beta * p0
        means = dtbsv(1, band, drive, lower=1, diag=1)
        value, slopes = 0.0, np.zeros_like(means)
        for sign, counts in ((1, self.successes), (-1, self.trials - self.successes)):
            chance = 0.5 + sign * (1 - _EDGE) * means
            ratio = np.maximum(counts, _EDGE) / (np.maximum(self.trials, 1) * chance)
            value += 2 * float(counts @ np.log(ratio))
            slopes -= 2 * sign * counts / chance
        back = dtbsv(1, band, slopes, lower=1, trans=1, diag=1)
        d_beta = back[0] * p0 + back[1:] @ means[:-1]
        return value, (back @ self.theta, d_beta, back.sum(), back[0] * beta, 0.0), means

    def _kalman(
        self, alpha: float, beta: float, c: float, p0: float, noise: float
    ) -> tuple[float, tuple[float, ...], object]:
        """A scalar Kalman filter, then its adjoint. Each step needs the last, so it is a loop."""
        rates = self.successes / np.maximum(self.trials, 1) - 0.5
        log, beta2, ceiling = math.log, beta * beta, 0.25 + _EDGE
        mean, spread, value, trail = p0, 0.0, 0.0, []
        for theta, n, rate in zip(
            *map(np.ndarray.tolist, (self.theta, self.trials, rates)), strict=True
        ):
            m, P = alpha * theta + beta * mean + c, beta2 * spread + noise
            error = rate - m
            precision = 1 / (P + (ceiling - m * m) / n) if n else 0.0
            trail.append((m, P, error, precision, theta, n or 1, mean, spread))
            if n:
                value += error * error * precision - log(precision)
            mean, spread = m + P * precision * error, P * (1 - P * precision)

        d_alpha = d_beta = d_c = d_noise = d_mean = d_spread = 0.0
        for m, P, error, precision, theta, n, mean, spread in reversed(trail):
            gain, surprise = P * precision, error * precision
            d_total = precision - surprise * (surprise + d_mean * gain) + d_spread * gain * gain
            d_P = d_mean * surprise + d_spread * (1 - 2 * gain) + d_total
            d_m = d_mean * (1 - gain) - 2 * (surprise + d_total * m / n)
            d_alpha += d_m * theta
            d_beta += d_m * mean + 2 * beta * d_P * spread
            d_c += d_m
            d_noise += d_P
            d_mean, d_spread = beta * d_m, beta2 * d_P
        return value, (d_alpha, d_beta, d_c, d_mean, d_noise), trail


@dataclass(frozen=True, eq=False)
class Optimum:
    value: float
    point: Array
    side: int


class Surface:
    """A likelihood's best point, and how it falls away from there."""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood = likelihood
        trials, successes = likelihood.trials, likelihood.successes
        level = min(0.499, max(-0.499, successes.sum() / trials.sum() - 0.5))
        rates = (successes / np.maximum(trials, 1))[trials > 0]
        noise = float(np.var(np.diff(rates))) / 8 if likelihood.shocks else 0.0
        found = []
        for side in (1, -1):
            for lam in (0.2, 0.7, 0.97):  # weak logs can have a mode at either end
                start = np.array([0.2 * side, lam, level, level, noise])
                rough = self._descend(start, side, self._scales(start, side))
                # The curvature at the start can be far from that at the optimum.
                found.append(self._descend(rough.point, side, self._scales(rough.point, side)))
        found.sort(key=lambda optimum: optimum.value)
        self.best = found[0]
        self._scale = self._scales(self.best.point, self.best.side)
        self._modes: list[Optimum] = []  # the distinct optima that are good enough to matter
        for optimum in found:
            same = (m.side == optimum.side and optimum.value - m.value < 1e-3 for m in self._modes)
            if optimum.value < self.best.value + THRESHOLD and not any(same):
                self._modes.append(optimum)

    def drop(self, index: int, value: float) -> float:
        """Twice the log likelihood lost by holding one parameter at `value`: its profile."""
        lowest = math.inf
        for mode in self._modes:
            start = mode.point.copy()
            start[index] = value
            side = mode.side if index else (1 if value >= 0 else -1)
            lowest = min(lowest, self._descend(start, side, self._scale, held=index).value)
        return max(0.0, lowest - self.best.value)

    def interval(self, index: int) -> tuple[float, float]:
        """The 95% profile-likelihood interval, which runs to a bound if it is never crossed."""
        inside = [float(mode.point[index]) for mode in self._modes]
        low, high = BOUNDS[index]
        return self._crossing(index, min(inside), low), self._crossing(index, max(inside), high)

    def _crossing(self, index: int, inside: float, bound: float) -> float:
        known: dict[float, float] = {}

        def excess(value: float) -> float:  # nearly linear, so the root takes few steps
            if value not in known:
                known[value] = math.sqrt(self.drop(index, value)) - math.sqrt(THRESHOLD)
            return known[value]

        step = math.copysign(4 * self._scale[index], bound - inside)
        while inside != bound:
            outside = bound if abs(step) >= abs(bound - inside) else inside + step
            if excess(outside) > 0:
                if excess(inside) >= 0:
                    return inside
                return float(brentq(excess, inside, outside, xtol=2e-3 * self._scale[index]))
            inside, step = outside, 2 * step
        return bound

    def _scales(self, point: Array, side: int) -> Array:
        """Steps that each change the likelihood about equally, which the optimiser relies on."""
        slope = self.likelihood(point, side)[1]
        scales = np.ones(len(point))
        for index, (low, high) in enumerate(self._bounds(side)):
            if high > low:
                size = 1e-9 + 1e-3 * point[4] if index == 4 else 1e-6
                moved = point.copy()
                moved[index] += (step := size if point[index] + size < high else -size)
                curvature = abs((self.likelihood(moved, side)[1][index] - slope[index]) / step)
                scales[index] = (curvature + 25 / (high - low) ** 2) ** -0.5
        return scales

    def _bounds(self, side: int) -> Array:
        bounds = np.array(BOUNDS)
        bounds[0, 0 if side > 0 else 1] = 0.0
        bounds[4] *= self.likelihood.shocks
        return bounds

    def _descend(self, start: Array, side: int, scale: Array, held: int | None = None) -> Optimum:
        self.likelihood.heartbeat()
        bounds = self._bounds(side)
        if held is not None:
            bounds[held] = start[held]

        def point_at(steps: Array) -> Array:
            return (start + steps * scale).clip(*bounds.T)  # rounding could leave the box

        def scaled(steps: Array) -> tuple[float, Array]:
            value, slope = self.likelihood(point_at(steps), side)
            return value, slope * scale

        result = minimize(
            scaled,
            np.zeros(len(start)),
            jac=True,
            method="L-BFGS-B",
            bounds=(bounds - start[:, None]) / scale[:, None],
            options={"gtol": 1e-3, "ftol": 1e-13, "maxiter": 200},
        )
        return Optimum(float(result.fun), point_at(result.x), side)
