from dataclasses import astuple

import pytest

from council.app.backtest.figures import Figure, difference, mean, share


@pytest.mark.parametrize(
    ("hits", "n", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (9, 9, 0.7009, 1)]
)
def test_wilson(hits, n, low, high):
    assert astuple(share(hits, n)) == pytest.approx((n, hits / n, low, high), abs=1e-4)


def test_newcombe():
    gap = difference(share(56, 70), share(48, 80))
    assert astuple(gap) == pytest.approx((150, 0.2, 0.0524, 0.3339), abs=1e-4)


def test_student():
    assert astuple(mean([9, 10, None, 11])) == pytest.approx((3, 10, 7.516, 12.484), abs=1e-3)
    assert mean([9, 11] * 10 + [10]).high == pytest.approx(10 + 2.086 / 21**0.5, abs=1e-3)


def test_too_few_cases_give_no_figure():
    assert share(0, 0) == mean([None]) == Figure(0)
    assert mean([3]) == Figure(1, 3)
    assert difference(share(1, 1), share(0, 0)).value is None
