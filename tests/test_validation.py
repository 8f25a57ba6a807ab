"""The choice of validation rows."""

import numpy as np
import polars as pl
import pytest

from glasswood.data.validation import hold_out_at_random, hold_out_latest


@pytest.mark.parametrize("seed", range(10))
def test_the_latest_rows_are_held_out_with_no_day_on_both_sides(seed):
    hours = np.random.default_rng(seed).integers(24 * 40, size=500)
    times = pl.Series("when", np.datetime64("2024-01-01", "ms") + hours * np.timedelta64(1, "h"))
    is_held_out = hold_out_latest(times).is_held_out
    assert (hours[is_held_out] // 24).min() > (hours[~is_held_out] // 24).max()
    assert is_held_out.mean() == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("seed", range(10))
def test_a_random_holdout_takes_a_fifth_of_each_class_and_leaves_it_a_row(seed):
    random = np.random.default_rng(seed)
    sizes = np.append(random.integers(1, 6, size=8), random.integers(50, 300, size=3))
    classes = random.permutation(np.repeat(np.arange(11), sizes))
    held = np.bincount(classes[hold_out_at_random(classes, random).is_held_out], minlength=11)
    assert (held < sizes).all()
    np.testing.assert_allclose(held, sizes / 5, atol=1)
