"""Sharing work among threads that are kept for the next time."""

import multiprocessing
import threading

import pytest

from glasswood.threads import each, in_order


def squares(count):
    return each(lambda number: number**2, range(count), 3)


def test_jobs_may_share_out_work_themselves_and_threads_are_used_again():
    expected = [[number**2 for number in range(count)] for count in range(20)]
    assert list(in_order(squares, range(20), 2)) == each(squares, range(20), 2) == expected
    n_threads = threading.active_count()
    for _ in range(50):
        squares(20)
    assert threading.active_count() <= n_threads + 2


@pytest.mark.parametrize("share", [each, in_order])
@pytest.mark.parametrize("bad", [0, 1, 49])
def test_an_error_in_any_job_reaches_the_caller(share, bad):
    with pytest.raises(ZeroDivisionError):
        list(share(lambda number: 1 / (number - bad), range(50), 2))
    assert squares(3) == [0, 1, 4]


def in_order_as_list(count):
    return list(in_order(abs, range(count), 2))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_starts_threads_of_its_own():
    in_order_as_list(9)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(in_order_as_list, (3,)).get(timeout=20) == [0, 1, 2]
