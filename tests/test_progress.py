import io
import sys
from types import SimpleNamespace

import pytest

from glasswood import progress
from glasswood.progress import tracked


class Terminal(io.StringIO):
    def isatty(self):
        return True

    @property
    def bars(self):
        return [text.strip() for text in self.getvalue().split("\r") if text.strip()]

    @property
    def screen(self):
        line = ""
        for text in self.getvalue().split("\r"):
            line = text + line[len(text) :]
        return line.strip()


class Notebook(Terminal):
    __module__ = "ipykernel.iostream"
    isatty = io.StringIO.isatty


class File(Terminal):
    isatty = io.StringIO.isatty


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)

    def read():
        clock.now += 1e-6
        return clock.now

    monkeypatch.setattr(progress, "monotonic", read)
    monkeypatch.setattr(progress, "LINE", progress.Line())
    monkeypatch.setenv("COLUMNS", "80")
    return clock


@pytest.fixture
def watch(monkeypatch):
    """Called by the test itself, since pytest replaces stderr after the fixtures have run."""

    def watch(kind=Terminal):
        monkeypatch.setattr(sys, "stderr", kind())
        return sys.stderr

    return watch


def work(clock, n_steps, seconds, doing="Working"):
    for step in tracked(range(n_steps), n_steps, doing):
        clock.now += seconds
        yield step


@pytest.mark.parametrize("kind", [Terminal, Notebook])
def test_long_work_shows_the_time_left_and_leaves_nothing_behind(clock, watch, kind):
    stream = watch(kind)
    assert list(work(clock, 4, 29.9, "Doing [red]")) == [0, 1, 2, 3]
    assert stream.bars == [
        "Doing [red] [#####...............] 25%, 1:30 left",
        "Doing [red] [##########..........] 50%, 1:00 left",
        "Doing [red] [###############.....] 75%, 0:30 left",
    ]
    assert stream.screen == ""


@pytest.mark.parametrize(("kind", "seconds"), [(File, 60), (Terminal, 0.09)])
def test_files_and_quick_work_get_nothing(clock, watch, kind, seconds):
    stream = watch(kind)
    assert len(list(work(clock, 10, seconds))) == 10
    assert stream.getvalue() == ""


def test_a_program_with_no_stderr_works(clock, watch):
    watch(lambda: None)
    assert list(work(clock, 3, 60)) == [0, 1, 2]


def test_many_short_steps_are_drawn_ten_times_a_second(clock, watch):
    stream = watch()
    list(work(clock, 3000, 0.001))
    assert 18 <= len(stream.bars) <= 21


def test_the_line_never_wraps(clock, watch):
    stream = watch()
    list(work(clock, 3, 2, "a\nb" * 50))
    assert {len(bar) for bar in stream.bars} == {79}
    assert "\n" not in stream.getvalue()


def test_an_inner_loop_shows_only_until_the_outer_one_has_something_to_tell(clock, watch):
    stream = watch()
    for _ in work(clock, 4, 0, "outer"):
        list(work(clock, 2, 2, "inner"))
    assert [bar.split()[0] for bar in stream.bars] == ["inner", "outer", "outer", "outer"]
    assert stream.screen == ""


def test_an_exception_clears_the_line(clock, watch):
    def failing():
        yield from range(2)
        raise KeyboardInterrupt

    def run():
        for _ in tracked(failing(), 9, "Failing"):
            clock.now += 2

    stream = watch()
    with pytest.raises(KeyboardInterrupt):
        run()
    assert len(stream.bars) == 2
    assert stream.screen == ""
    list(work(clock, 2, 2))
    assert stream.bars[-1].startswith("Working")


def test_breaking_out_clears_the_line(clock, watch):
    stream = watch()
    for step in tracked(range(9), 9, "Working"):
        clock.now += 2
        if step == 3:
            assert "33%" in stream.screen
            break
    assert stream.screen == ""


def test_a_loop_that_a_traceback_keeps_alive_does_not_silence_later_ones(clock, watch):
    stream, abandoned = watch(), work(clock, 9, 2, "Abandoned long ago")
    next(abandoned), next(abandoned)
    clock.now += progress.STALE
    list(work(clock, 2, 2))
    assert [bar.split()[0] for bar in stream.bars] == ["Abandoned", "Working"]
    assert stream.screen == ""
