"""Keeps children warm between runs."""

import threading
import time
from collections.abc import Hashable

from .child import Child
from .forkserver import ForkServer

IDLE_SECONDS = 30.0


class WarmPool:
    def __init__(self, server: ForkServer, size: int) -> None:
        self._server, self._size = server, size
        self._lock = threading.Lock()
        self._idle: list[tuple[Hashable, Child, float]] = []  # oldest first
        self._closed = threading.Event()
        self._janitor = threading.Thread(target=self._discard_idle, name="sandbox-janitor", daemon=True)
        self._janitor.start()

    def take(self, key: Hashable) -> Child | None:
        """A child that last ran under this key."""
        while child := self._pop(key):
            # What it sent after its last result must not become part of this run.
            if child.is_quiet():
                return child
            self._server.discard(child)
        return None

    def keep(self, key: Hashable, child: Child) -> None:
        child.pause()  # Sending a result does not prove that it has finished.
        with self._lock:
            self._idle.append((key, child, time.monotonic()))
            evicted = self._idle.pop(0)[1] if len(self._idle) > self._size else None
        if evicted:
            self._server.discard(evicted)

    def close(self) -> None:
        self._closed.set()
        self._janitor.join()
        self._discard_older_than(float("inf"))

    def _pop(self, key: Hashable) -> Child | None:
        with self._lock:
            for index in reversed(range(len(self._idle))):
                if self._idle[index][0] == key:
                    return self._idle.pop(index)[1]
        return None

    def _discard_idle(self) -> None:
        while not self._closed.wait(IDLE_SECONDS / 4):
            self._discard_older_than(time.monotonic() - IDLE_SECONDS)

    def _discard_older_than(self, moment: float) -> None:
        with self._lock:
            stale = [child for _, child, since in self._idle if since < moment]
            del self._idle[: len(stale)]
        for child in stale:
            self._server.discard(child)
