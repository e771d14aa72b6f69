"""One exact step of dynamic programming on a piecewise quadratic value function.

The value function's kinks are concave, so an optimum never lands on one. Each piece of the next
period's function therefore offers three candidates (either bound, or its stationary point), and
the new function is their lower envelope. Plain tuples and floats: the median function has two
pieces, where NumPy's overhead would dominate.
"""

import math
from bisect import bisect_right
from itertools import combinations, pairwise
from operator import itemgetter

Piece = tuple[float, float, float, float, float, float, float]
"""(lo, hi, A, B, C, k, h): from p = lo to hi the value is A p² + B p + C and θ is k p + h."""
Stage = tuple[float, float, float, float, float, float]
"""(R, S, Q, u, v, w): one period costs R θ² + 2 S θ p + Q p² + 2 u θ + v p + w."""

NO_FUTURE: list[Piece] = [(-0.5, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0)]
_FLAT = 1e-14  # a slope that is zero but for rounding, as when alpha or lam is 0
_CURVED = 1e-13
_NARROW = 1e-12
_SEAM = 1e-11  # neighbours may miss or overlap each other by this much through rounding
_start = itemgetter(0)


def step_back(
    future: list[Piece], stage: Stage, alpha: float, beta: float, c: float, gamma: float
) -> list[Piece]:
    """The value function one period earlier, up to a constant."""
    r0, s0, q0, u0, v0, w0 = stage
    _, _, first_a, first_b, first_c, _, _ = future[0]
    w0 -= gamma * (first_a / 4 - first_b / 2 + first_c)  # keeps values near 0, and so precise
    candidates: list[Piece] = []
    for land_lo, land_hi, A, B, C, _, _ in future:
        m = gamma * (2 * A * c + B)
        R = r0 + gamma * A * alpha * alpha
        S = s0 + gamma * A * alpha * beta
        u = u0 + alpha * m / 2
        # Half the slope in θ is R θ + S p + u. A bound is optimal where that slope pushes into it.
        reach = R / 2 if R > _CURVED or R < 0 else 0.0
        if abs(S) > _FLAT:
            top, bottom = (-reach - u) / S, (reach - u) / S
            if S < 0:
                options = [(-0.5, bottom, 0.0, -0.5), (top, 0.5, 0.0, 0.5)]
                free_lo, free_hi = bottom, top
            else:
                options = [(-0.5, top, 0.0, 0.5), (bottom, 0.5, 0.0, -0.5)]
                free_lo, free_hi = top, bottom
            if reach > 0:
                options.append((free_lo, free_hi, -S / R, -u / R))
        elif abs(u) < reach:
            options = [(-0.5, 0.5, 0.0, -u / R)]
        else:
            options = [(-0.5, 0.5, 0.0, h) for h in (0.5, -0.5) if reach + 2 * h * u <= 0]

        for lo, hi, k, h in options:
            if lo >= 0.5 or hi <= -0.5:
                continue
            slope, offset = alpha * k + beta, alpha * h + c  # the next mean is slope p + offset
            if abs(slope) > _FLAT:
                enters, leaves = (land_lo - offset) / slope, (land_hi - offset) / slope
                if slope < 0:
                    enters, leaves = leaves, enters
                lo = enters if enters > lo else lo
                hi = leaves if leaves < hi else hi
            elif not land_lo - _NARROW <= offset <= land_hi + _NARROW:
                continue
            lo = lo if lo > -0.5 else -0.5
            hi = hi if hi < 0.5 else 0.5
            if hi - lo > _NARROW:
                new_a = (R * k + 2 * S) * k + q0 + gamma * A * beta * beta
                new_b = 2 * ((R * k + S) * h + u * k) + v0 + beta * m
                new_c = (R * h + 2 * u) * h + w0 + gamma * ((A * c + B) * c + C)
                candidates.append((lo, hi, new_a, new_b, new_c, k, h))

    if len(candidates) > 1:
        candidates.sort()
        for left, right in pairwise(candidates):
            if right[0] < left[1] - _SEAM:
                return _joined(_lower_envelope(candidates))
    return _joined(candidates)


def _lower_envelope(candidates: list[Piece]) -> list[Piece]:
    """The lowest candidate at each p. `candidates` are sorted by their start."""
    ends = sorted({end for piece in candidates for end in piece[:2]})
    lowest: list[Piece] = []
    active: list[Piece] = []
    waiting = 0
    for lo, hi in pairwise(ends):
        while waiting < len(candidates) and candidates[waiting][0] <= lo:
            active.append(candidates[waiting])
            waiting += 1
        active = [piece for piece in active if piece[1] >= hi]
        if hi - lo <= _NARROW or not active:
            continue
        if len(active) == 1:
            lowest.append((lo, hi, *active[0][2:]))
            continue
        cuts = [p for pair in combinations(active, 2) for p in _crossings(*pair) if lo < p < hi]
        for left, right in pairwise([lo, *sorted(cuts), hi]):
            if right - left > _NARROW:
                lowest.append((left, right, *_best(active, (left + right) / 2)[2:]))
    return lowest


def _best(pieces: list[Piece], p: float) -> Piece:
    best, best_value = pieces[0], math.inf
    for piece in pieces:
        _, _, A, B, C, k, h = piece
        value = (A * p + B) * p + C - 1e-16 * (k * p + h)  # a true tie goes to the higher θ
        if value < best_value:
            best, best_value = piece, value
    return best


def _crossings(one: Piece, other: Piece) -> tuple[float, ...]:
    a, b, c = one[2] - other[2], one[3] - other[3], one[4] - other[4]
    if abs(a) < _FLAT:
        return (-c / b,) if abs(b) > _FLAT else ()
    discriminant = b * b - 4 * a * c
    if discriminant <= 0:
        return ()
    q = -(b + math.copysign(math.sqrt(discriminant), b)) / 2  # the form that does not cancel
    return q / a, c / q


def _joined(pieces: list[Piece]) -> list[Piece]:
    """Pieces that cover the range end to end, with equal neighbours merged."""
    joined = []
    lo, (_, hi, A, B, C, k, h) = -0.5, pieces[0]
    for _, next_hi, next_a, next_b, next_c, next_k, next_h in pieces[1:]:
        if abs(next_b - B) + abs(next_a - A) + abs(next_h - h) + abs(next_k - k) > _FLAT:
            joined.append((lo, hi, A, B, C, k, h))
            lo, A, B, C, k, h = hi, next_a, next_b, next_c, next_k, next_h
        hi = next_hi if next_hi > hi else hi
    joined.append((lo, 0.5, A, B, C, k, h))
    return joined


def _piece_at(pieces: list[Piece], p: float) -> Piece:
    return pieces[bisect_right(pieces, p, 1, key=_start) - 1]


def predict(pieces: list[Piece], p: float) -> float:
    """The optimal θ at mean p. Exactly on a jump, where two tie, the right-hand one."""
    piece = pieces[0] if len(pieces) == 1 else _piece_at(pieces, p + 1e-13)
    theta = piece[5] * p + piece[6]
    return 0.5 if theta > 0.5 else -0.5 if theta < -0.5 else theta


def same_shape(one: list[Piece], other: list[Piece], tolerance: float) -> bool:
    """Whether two value functions differ only by a constant."""
    (_, _, a1, b1, c1, _, _), (_, _, a2, b2, c2, _, _) = one[0], other[0]
    constant = (a1 - a2) / 4 - (b1 - b2) / 2 + c1 - c2
    for lo, hi, A, B, C, _, _ in reversed(one):  # from the far end, where they differ most
        for p in (hi, (lo + hi) / 2):
            _, _, a2, b2, c2, _, _ = _piece_at(other, p)
            if abs(((A - a2) * p + B - b2) * p + C - c2 - constant) > tolerance:
                return False
    return True
