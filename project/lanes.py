"""Threads for requests, of which as few work at once as keep the line moving.

Python runs one thread at a time, and changes over at each system call and each column that SQLite reads.
Sixteen busy threads change over some seventy times a request, and get less done than one. More threads help
only while the one at work is waiting for something, or to get past a long request.

The event loop is one more thread to change over to. So while there is a line, it is not woken for each
answer, but collects them when it next reviews the line.
"""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 0.02
_BUSY = 0.75  # The share of a core below which the process counts as waiting.


class Lane:
    """Calls take turns on one thread. When it is held up, those in the line get a thread each.

    It serves one event loop at a time.
    """

    def __init__(self, name: str, threads: int, *, takes_turns: bool = True) -> None:
        self._takes_turns = takes_turns
        self._line: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._first = threading.Thread(target=self._work_through_line, name=name, daemon=True)
        self._first_began: float | None = None
        self._others = ThreadPoolExecutor(threads, name)
        self._finished: deque[tuple[asyncio.Future[Any], object]] = deque()
        self._watched_by: asyncio.AbstractEventLoop | None = None

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        loop = asyncio.get_running_loop()
        done: asyncio.Future[tuple[T, BaseException | None]] = loop.create_future()

        def call() -> None:
            if done.cancelled():
                return
            outcome: tuple[Any, BaseException | None]
            try:
                outcome = function(*arguments), None
            except BaseException as error:
                outcome = None, error
            self._finished.append((done, outcome))  # First, so that a review which is still due finds it.
            if self._line.empty() or self._watched_by is not loop:
                with suppress(RuntimeError):  # The loop has been closed.
                    loop.call_soon_threadsafe(self._collect)

        if self._is_held_up() or not self._takes_turns:
            self._others.submit(call)
        else:
            self._line.put(call)
            if self._first.ident is None:
                self._first.start()
            if self._watched_by is not loop:
                self._watch(loop)
        result, failure = await done
        if failure:
            raise failure
        return result

    def _work_through_line(self) -> None:
        while True:
            call = self._line.get()
            self._first_began = time.monotonic()
            call()
            self._first_began = None
            del call  # It holds the request and its response.

    def _is_held_up(self) -> bool:
        began = self._first_began
        return began is not None and time.monotonic() - began > PATIENCE_SECONDS

    def _watch(self, loop: asyncio.AbstractEventLoop) -> None:
        self._watched_by = loop
        loop.call_later(PATIENCE_SECONDS, self._review, loop, time.process_time())

    def _review(self, loop: asyncio.AbstractEventLoop, worked_before: float) -> None:
        self._watched_by = None
        if self._is_held_up() or time.process_time() - worked_before < PATIENCE_SECONDS * _BUSY:
            with suppress(Empty):
                while True:
                    self._others.submit(self._line.get_nowait())
        elif not self._line.empty():
            self._watch(loop)
        self._collect()

    def _collect(self) -> None:
        while self._finished:
            done, outcome = self._finished.popleft()
            if not done.cancelled():
                done.set_result(outcome)
