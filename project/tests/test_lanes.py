import asyncio
import threading
import time

import pytest

from project import lanes
from project.lanes import Lane


def together(lane, calls):
    async def run_all():
        return await asyncio.wait_for(asyncio.gather(*map(lane.run, calls), return_exceptions=True), 30)

    return asyncio.run(run_all())


def test_quick_calls_take_turns_on_one_thread(monkeypatch):
    monkeypatch.setattr(lanes, "PATIENCE_SECONDS", 60)
    assert len(set(together(Lane("test", 8), [threading.get_ident] * 50))) == 1


@pytest.mark.parametrize(("takes_turns", "patience"), [(True, 0.02), (False, 60)])
def test_calls_that_wait_for_each_other_get_a_thread_each(monkeypatch, takes_turns, patience):
    monkeypatch.setattr(lanes, "PATIENCE_SECONDS", patience)
    lane, barrier = Lane("test", 8, takes_turns=takes_turns), threading.Barrier(8, timeout=20)
    assert sorted(together(lane, [barrier.wait] * 8)) == list(range(8))


def test_a_call_gets_past_one_that_computes():
    passed = threading.Event()

    def compute():
        deadline = time.monotonic() + 20
        while not passed.is_set() and time.monotonic() < deadline:
            pass
        return passed.is_set()

    assert together(Lane("test", 2), [compute, passed.set]) == [True, None]


def test_calls_that_each_wait_a_little_do_not_queue(monkeypatch):
    monkeypatch.setattr(lanes, "PATIENCE_SECONDS", 0.2)

    def nap():
        time.sleep(0.02)
        return threading.get_ident()

    assert len(set(together(Lane("test", 8), [nap] * 100))) > 1


@pytest.mark.parametrize("error", [ValueError("no"), StopIteration()], ids=repr)
def test_a_failure_reaches_its_own_caller_only(error):
    def fail():
        raise error

    failure, result = together(Lane("test", 2), [fail, lambda: 5])
    assert error in (failure, failure.__cause__)
    assert result == 5


def test_a_call_is_dropped_if_its_caller_has_gone(monkeypatch):
    monkeypatch.setattr(lanes, "PATIENCE_SECONDS", 60)
    lane, gate, made = Lane("test", 2), threading.Event(), []

    async def leave_early():
        waiting = [asyncio.ensure_future(lane.run(*call)) for call in ([gate.wait], [made.append, "gone"])]
        await asyncio.sleep(0)
        for task in waiting:
            task.cancel()
        gate.set()
        await lane.run(made.append, "stayed")

    asyncio.run(leave_early())
    assert made == ["stayed"]
