import pytest

from ridgeid import progress


def test_results_come_in_order():
    assert list(progress.parallel_map(str, range(500), "counting")) == list(map(str, range(500)))


def test_a_failure_stops_the_work():
    started = []

    def work(number):
        started.append(number)
        return 1 / number

    with pytest.raises(ZeroDivisionError):
        list(progress.parallel_map(work, range(100_000), "dividing"))
    assert len(started) <= progress.CORES * progress.AHEAD_PER_CORE + 1


def test_only_long_work_shows_progress(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 3600)
    list(progress.track(range(3), "short"))
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    list(progress.track(range(3), "long", "touch"))
    printed = capsys.readouterr()
    assert "long" in printed.err and "touch/s" in printed.err
    assert "short" not in printed.err and not printed.out
