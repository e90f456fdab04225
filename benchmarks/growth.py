"""Lists and runs with ten times the usual data; with `--memory`, the memory after ten times the runs."""

import re
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.servers import ADDER, Server, deskhand, memory_mb

RUN = "/agents/me/add?a=2&b=3"
CAMPAIGN = "c" * 32
# Filters that match few rows, or none, are the ones that show a missing index.
LISTS = {
    "/?": [""],
    "/agents?limit=50&": ["", "offset=50"],
    "/api/agents?": [""],
    "/api/runs?": ["", "offset=500", "agent_name=add", "status=succeeded", "status=failed", "status=running"],
    "/api/messages/far?": ["", "before=5000"],
    "/api/posts?limit=50&": ["", "offset=500", "status=posted", "status=draft", f"campaign_id={CAMPAIGN}"],
    "/app/agents/?": ["", "page=2", "q=add"],
    "/app/runs/?": ["", "page=10", "agent=add", "status=failed", "status=queued"],
    "/app/chat/far/?": [""],
    "/app/posts/?": [""],
    "/app/posts/list/?": ["", "page=10", "status=posted", "status=draft", f"campaign={CAMPAIGN}"],
    "/app/posts/attention/?": [""],
    "/app/posts/insights/?": [""],
}
PATHS = [RUN, *(path + query for path, queries in LISTS.items() for query in queries)]
ROUNDS = 30

_NEW_ID = "lower(hex(randomblob(16)))"
_AGED = "datetime('now', -n || ' minutes')"
_HOURLY = "datetime('now', -n || ' hours')"
_COPIES = {
    "agents": {"id": _NEW_ID, "agent_name": "'copy' || n"},
    "runs": {
        "id": _NEW_ID,
        "created_at": _AGED,
        "agent_id": "(SELECT id FROM agents WHERE rowid = n % {agents} + 1)",
    },
    "messages": {"id": "NULL", "read_at": _AGED},
    "posts": {"id": "NULL", "status": "'posted'", "scheduled_at": _HOURLY, "posted_at": _HOURLY},
}


def fill(server: Server, folder: Path, times: int) -> None:
    for path, body in [
        ("/agents", {"agent_name": "add", "agent_config": ADDER}),
        ("/agents", {"agent_name": "far", "agent_config": {"kind": "external"}}),
        (RUN, None),
        ("/api/message", {"user_to": "far", "message": "Hello"}),
        ("/api/posts", {"text": "Hello"}),
        ("/api/campaigns", {"name": "Spring", "start_date": "2020-03-01", "end_date": "2020-03-31"}),
    ]:
        server.ask(server.connect(), path, body)
    with closing(sqlite3.connect(folder / "deskhand.sqlite3", timeout=30)) as database, database:
        for table, changes in _COPIES.items():
            count = (100 if table == "agents" else 10_000) * times
            columns = [f'"{name}"' for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(changes.get(name.strip('"'), name) for name in columns).format(
                agents=100 * times
            )
            numbers = (
                f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {count})"
            )
            database.execute(
                f"{numbers} INSERT INTO {table} SELECT {values} FROM (SELECT * FROM {table} LIMIT 1), numbers"
            )
        database.execute("UPDATE campaigns SET id = ?", [CAMPAIGN])
        database.execute("UPDATE posts SET campaign_id = ? WHERE id <= 60", [CAMPAIGN])
        [(name,)] = database.execute("SELECT username FROM users")
    sign_in(server, name)


def sign_in(server: Server, name: str) -> None:
    token, connection = "t" * 32, server.connect()
    form = urlencode({"username": name, "password": "unused", "csrfmiddlewaretoken": token})
    headers = {"Cookie": f"csrftoken={token}", "Content-Type": "application/x-www-form-urlencoded"}
    connection.request("POST", "/app/login/", form, headers)
    [server.headers["Cookie"]] = re.findall(r"sessionid=\w+", connection.getresponse().headers.as_string())


def milliseconds(server: Server, path: str) -> float:
    connection, started = server.connect(), time.perf_counter()
    server.ask(connection, path)
    return (time.perf_counter() - started) * 1000


def compare_lists(folder: Path) -> None:
    with deskhand(folder / "usual") as usual, deskhand(folder / "large") as large:
        fill(usual, folder / "usual", 1)
        fill(large, folder / "large", 10)
        for path in PATHS:
            rounds = [(milliseconds(usual, path), milliseconds(large, path)) for _ in range(ROUNDS)]
            few, many = map(statistics.median, zip(*rounds, strict=True))
            print(f"{path:40.40} {few:6.1f} ms {many:6.1f} ms  ratio {many / few:.2f}")


def compare_memory(folder: Path) -> None:
    with deskhand(folder) as server:
        connection, sizes = server.connect(), []
        server.ask(connection, "/agents", {"agent_name": "add", "agent_config": ADDER})
        for more in (5000, 45_000):
            for _ in range(more):
                server.ask(connection, RUN)
            sizes.append(memory_mb(server.pid))
    print(
        f"After 5,000 runs {sizes[0]:.0f} MB, after 50,000 {sizes[1]:.0f} MB, ratio {sizes[1] / sizes[0]:.2f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (compare_memory if "--memory" in sys.argv else compare_lists)(Path(scratch))
