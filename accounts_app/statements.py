"""The statements that every run makes, without the ORM's compiler, which is slower than the database."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db import connection, connections
from django.db.models import Model

from accounts_app.scope import EVERYONES

M = TypeVar("M", bound=Model)


def select(
    model: type[M], clauses: str, values: Sequence[Any], also: Sequence[str] = ()
) -> tuple[M | None, Sequence[Any]]:
    """The first row that the `clauses` after FROM find, with what the expressions in `also` come to."""
    database, layout = connections["default"], _layout_of(model)
    selected = ", ".join([layout.columns, *also])
    with database.cursor() as cursor:
        cursor.execute(f"SELECT {selected} FROM {model._meta.db_table} {clauses}", values)
        row = list(cursor.fetchone() or ())
    if not row:
        return None, ()
    for position, column, convert in layout.converters:
        row[position] = convert(row[position], column, database)
    width = len(layout.names)
    return model.from_db(database.alias, layout.names, row[:width]), row[width:]


class _Layout(NamedTuple):
    names: list[str]
    columns: str
    converters: list[tuple[int, Any, Any]]
    """From the database's values to Python's, each with its column's position and expression."""


@cache
def _layout_of(model: type[Model]) -> _Layout:
    database, table = connections["default"], model._meta.db_table
    columns: list[Any] = [field.get_col(table) for field in model._meta.concrete_fields]
    return _Layout(
        names=[column.target.attname for column in columns],
        columns=", ".join(f"{table}.{database.ops.quote_name(column.target.column)}" for column in columns),
        converters=[
            (position, column, convert)
            for position, column in enumerate(columns)
            for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
        ],
    )


def insert(row: Model) -> None:
    """For a row that has its id already. No signal is sent."""
    database, fields = connections["default"], row._meta.concrete_fields
    values = [field.get_db_prep_save(field.pre_save(row, True), database) for field in fields]
    with database.cursor() as cursor:
        cursor.execute(_insertion(type(row)), values)
    row._state.adding, row._state.db = False, database.alias


@cache
def _insertion(model: type[Model]) -> str:
    columns = [connection.ops.quote_name(field.column) for field in model._meta.concrete_fields]
    places = ", ".join(["%s"] * len(columns))
    return f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({places})"


def update(model: type[Model], changes: Mapping[str, Any], where: Mapping[str, Any]) -> bool:
    """Set plain values on the row, whoever's it is, that has those in `where`. Says whether there was one."""
    database, (statement, fields) = connections["default"], _change(model, tuple(changes), tuple(where))
    given = zip(fields, (*changes.values(), *where.values()), strict=True)
    with database.cursor() as cursor:
        cursor.execute(statement, [field.get_db_prep_save(value, database) for field, value in given])
        return bool(cursor.rowcount)


@cache
def _change(model: type[Model], changed: tuple[str, ...], tested: tuple[str, ...]) -> tuple[str, list[Any]]:
    fields: list[Any] = [model._meta.get_field(name) for name in changed + tested]
    terms = [f"{connection.ops.quote_name(field.column)} = %s" for field in fields]
    sets, tests = ", ".join(terms[: len(changed)]), " AND ".join(terms[len(changed) :])
    return f"UPDATE {model._meta.db_table} SET {sets} WHERE {tests} {EVERYONES}", fields
