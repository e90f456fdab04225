"""Runaway queries, and databases that go away."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from agents_app.registry import Session
from core.outbound.addresses import Reach
from datasources_app.sql.deadlines import Deadline
from datasources_app.sql.errors import Cancelled, Unreachable
from datasources_app.sql.link import ReadOnlyDataLink
from datasources_app.sql.locations import parse_url
from datasources_app.tests.databases import RUNAWAY, new_database
from project.tests.support.server import eventually

LOOPBACK = Reach(("127.0.0.1",))


def others(database, doing=""):
    """The ids of the database's other connections."""
    sql = database.choose(
        postgresql="SELECT pid, concat(state, query) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()",
        mysql="SELECT id, concat('active', coalesce(info, '')) FROM information_schema.processlist "
        "WHERE db = database() AND id <> connection_id()",
    )
    return [number for number, activity in database.run(sql) if doing in activity]


def running(database):
    return database.server and others(database, database.choose(postgresql="activeFETCH", mysql="runaway"))


def test_a_runaway_query_is_cancelled_in_the_database(sales, rows):
    with pytest.raises(Cancelled, match=r"time limit of 0\.3 s"):
        Session().call("execute_query", {"sql_query": RUNAWAY}, 0.3)
    assert eventually(lambda: not running(sales))
    assert rows("SELECT 1") == [[1]]


def test_stopping_cancels_one_query_and_holds_up_no_other(database):
    deadline = Deadline(600)
    with (
        closing(ReadOnlyDataLink(parse_url(database.url), LOOPBACK)) as link,
        ThreadPoolExecutor() as threads,
    ):
        runaway = threads.submit(link.read, RUNAWAY, deadline)
        try:
            eventually(lambda: running(database) if database.server else link._pool._engine.pool.checkedout())
            answers = threads.map(lambda n: link.read(f"SELECT {n}", Deadline(20)).rows, range(8))
            assert list(answers) == [[[n]] for n in range(8)]
        finally:
            deadline.stopped.set()
        with pytest.raises(Cancelled, match="stopped"):
            runaway.result(20)
    assert eventually(lambda: not running(database))


def test_a_stopped_session_starts_no_query(sales):
    session = Session()
    session.stopped.set()
    assert session.attempt("execute_query", {"sql_query": "SELECT 1"})["error"] == "The query was stopped."


@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
def test_a_lost_connection_is_replaced(scratch, rows):
    rows("SELECT 1")
    for number in others(scratch):
        with suppress(Exception):  # The one that tested the data source may be closing just now.
            scratch.run(
                scratch.choose(postgresql="SELECT pg_terminate_backend({})", mysql="KILL {}").format(number)
            )
    eventually(lambda: not others(scratch))
    assert rows("SELECT 2") == [[2]]


@pytest.mark.parametrize("engine", ["sqlite"])
def test_a_file_that_is_replaced_is_opened_again(scratch, rows, tmp_path):
    rows("SELECT 1")
    newer = new_database(None, tmp_path)
    newer.run("DELETE FROM t")
    Path(newer.name).replace(scratch.name)
    assert rows("SELECT count(*) FROM t") == [[0]]
    Path(scratch.name).unlink()
    with pytest.raises(Unreachable, match="no file"):
        rows("SELECT 1")


@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
def test_a_server_that_falls_silent_is_hung_up_on(database, monkeypatch):
    monkeypatch.setattr("datasources_app.sql.deadlines._PATIENCE", 0)
    silent = threading.Event()

    def pump(source, target):
        with suppress(OSError):
            while (data := source.recv(65536)) and not silent.is_set():
                target.sendall(data)

    with (
        socket.create_server(("127.0.0.1", 0)) as relay,
        socket.create_connection(("127.0.0.1", database.server.port)) as far,
        ThreadPoolExecutor() as threads,
    ):
        link = ReadOnlyDataLink(replace(parse_url(database.url), port=relay.getsockname()[1]), LOOPBACK)
        first = threads.submit(link.read, "SELECT 1", Deadline(20))
        with relay.accept()[0] as near:
            threads.submit(pump, near, far)
            threads.submit(pump, far, near)
            try:
                assert first.result().rows == [[1]]
                silent.set()
                with pytest.raises(Cancelled, match="time limit"):
                    link.read("SELECT 2", Deadline(0.1))
            finally:
                far.shutdown(socket.SHUT_RDWR)
