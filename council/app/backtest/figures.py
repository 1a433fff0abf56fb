"""Shares and means, each with its sample size and 95% interval."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import hypot, sqrt
from statistics import fmean, stdev

_Z = 1.959964
_STUDENT = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)


@dataclass(frozen=True)
class Figure:
    """A value with its 95% interval. With too few cases, either is None."""

    n: int
    value: float | None = None
    low: float | None = None
    high: float | None = None


def share(hits: int, n: int) -> Figure:
    """A share with Wilson's interval, which holds for small samples and at 0 or 1."""
    if not n:
        return Figure(0)
    centre = (hits + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * sqrt(hits * (n - hits) / n + _Z**2 / 4) / (n + _Z**2)
    return Figure(n, hits / n, centre - reach if hits else 0, centre + reach if hits < n else 1)


def difference(first: Figure, second: Figure) -> Figure:
    """The difference of two independent shares, by Newcombe's method."""
    n = first.n + second.n
    if not (first.n and second.n):
        return Figure(n)
    a, a_low, a_high, b, b_low, b_high = (
        number or 0.0 for each in (first, second) for number in (each.value, each.low, each.high)
    )
    gap = a - b
    return Figure(n, gap, gap - hypot(a - a_low, b_high - b), gap + hypot(a_high - a, b - b_low))


def mean(values: Iterable[float | None]) -> Figure:
    """The mean of the known values, none of them negative, with Student's interval."""
    known = [value for value in values if value is not None]
    if len(known) < 2:
        return Figure(len(known), *known)
    freedom = len(known) - 1
    t = _STUDENT[freedom - 1] if freedom <= len(_STUDENT) else _Z + 2.37 / freedom + 3 / freedom**2
    centre, reach = fmean(known), t * stdev(known) / sqrt(len(known))
    return Figure(len(known), centre, max(0.0, centre - reach), centre + reach)
