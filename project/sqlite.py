"""What each connection to Deskhand's own SQLite database is given."""

import sqlite3
import threading
from collections.abc import Callable
from typing import Any

from django.db.backends.sqlite3.base import SQLiteCursorWrapper

_writing = threading.Lock()


class _Cursor(SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        """Django's regular expression takes about as long as a simple statement does."""
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)  # type: ignore[misc, no-any-return]


def on_connected(connection: Any, **signal: Any) -> None:
    if connection.vendor != "sqlite":
        return
    # Django assumes the 999 variables of old SQLites, and so splits one bulk insert into dozens.
    connection.features.max_query_params = connection.connection.getlimit(
        sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER
    )
    connection.create_cursor = lambda name=None: connection.connection.cursor(factory=_Cursor)
    if _taking_turns not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _taking_turns)


def _taking_turns(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
) -> Any:
    """SQLite has a writer that finds it busy sleep for ever longer. On a lock, it is woken in its turn."""
    if context["connection"].in_atomic_block or not sql.startswith(("INSERT", "UPDATE", "DELETE")):
        return execute(sql, params, many, context)
    with _writing:
        return execute(sql, params, many, context)
