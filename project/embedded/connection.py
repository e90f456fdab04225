"""A client's socket, with fewer system calls: each one hands the interpreter to another thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from twisted.internet import tcp


class Connection(tcp.Server):
    _is_gathering = False
    _host: Any = None

    def getHost(self) -> Any:
        self._host = self._host or super().getHost()
        return self._host

    def startWriting(self) -> None:
        if not self._is_gathering:
            super().startWriting()

    @contextmanager
    def sending_at_once(self) -> Iterator[None]:
        """Send what the block writes, without first asking the event loop whether the socket has room."""
        self._is_gathering = True
        try:
            yield
        finally:
            self._is_gathering = False
            # A failure, a remainder and a wish to close are all seen to in the usual way.
            if self.connected and (self.doWrite() or self.dataBuffer or self.disconnecting):
                self.startWriting()
