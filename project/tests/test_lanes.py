import asyncio
import random
import threading
import time
from functools import partial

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


def test_the_answers_to_a_line_of_calls_are_collected_together(monkeypatch):
    monkeypatch.setattr(lanes, "PATIENCE_SECONDS", 60)
    lane, gate, answered = Lane("test", 2), threading.Event(), []

    def count_answers():
        gate.wait(20)
        time.sleep(0.005)  # Lets the loop run, if it was woken.
        return len(answered)

    async def ask():
        answered.append(await lane.run(count_answers))

    async def line_up():
        asking = [asyncio.ensure_future(ask()) for _ in range(10)]
        await asyncio.sleep(0)
        gate.set()
        await asyncio.wait_for(asyncio.gather(*asking), 30)

    asyncio.run(line_up())
    assert answered == [0] * 10


def test_an_answer_does_not_wait_for_the_end_of_the_next_call():
    lane, gate, answered = Lane("test", 2), threading.Event(), threading.Event()

    async def line_up():
        quick, long = (asyncio.ensure_future(lane.run(event.wait, 20)) for event in (gate, answered))
        await asyncio.sleep(0)
        gate.set()
        await quick
        answered.set()
        return await long

    assert asyncio.run(line_up())


@pytest.mark.parametrize("seed", range(5))
def test_every_caller_gets_its_own_answer_however_calls_and_reviews_fall(monkeypatch, seed):
    monkeypatch.setattr(lanes, "PATIENCE_SECONDS", 0.001)
    lane, chance = Lane("test", 4), random.Random(seed)

    def echo(number, seconds):
        time.sleep(seconds)
        return number

    for _ in range(30):
        numbers = list(range(chance.randint(1, 12)))
        calls = [partial(echo, number, chance.choice([0, 0, 0.0005, 0.002])) for number in numbers]
        assert together(lane, calls) == numbers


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
