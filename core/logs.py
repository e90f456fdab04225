"""Log lines that say which request or job they belong to."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_request_id = ContextVar("request_id", default="")


@contextmanager
def tagged(request_id: str) -> Iterator[None]:
    token = _request_id.set(request_id)
    try:
        yield
    finally:
        _request_id.reset(token)


def _id_of(record: logging.LogRecord) -> str:
    """A failed request is logged once its tag is gone, but comes with the entry."""
    return _request_id.get() or getattr(getattr(record, "request", None), "request_id", "")


class TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        # A line break in someone's text must not begin what looks like another entry.
        message = record.message.replace("\r", "\\r").replace("\n", "\\n")
        tag = f" [{request_id}]" if (request_id := _id_of(record)) else ""
        return f"{self.formatTime(record)} {record.levelname} {record.name}{tag} {message}"


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "request_id": _id_of(record) or None,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry)
