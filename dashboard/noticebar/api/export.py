"""Every row that is held on a user, as JSON, in the same memory however many there are."""

import json
from collections.abc import Iterator, Mapping
from tempfile import SpooledTemporaryFile
from typing import Any

import sqlalchemy as sa
from flask import Response
from pydantic_core import to_json
from sqlalchemy import Connection
from werkzeug.wsgi import FileWrapper

from noticebar.db.privacy import personal_tables
from noticebar.db.tables import TABLE_PREFIX
from noticebar.notices.models import EARLIER, notices

_ROWS_AT_A_TIME = 50
_BYTES_IN_MEMORY = 4 * 1024 * 1024


def with_records(connection: Connection, user_id: str, head: Mapping[str, object]) -> Response:
    """An answer with the fields of `head`, and `records`."""
    # Written out before the answer starts, so that a failure is a 503 and not half an export,
    # and a slow reader holds no transaction open. The server closes the file.
    file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
    for piece in _pieces(connection, user_id, head):
        file.write(piece)
    headers = {"Content-Length": str(file.tell())}
    file.seek(0)
    return Response(FileWrapper(file, 65_536), headers=headers, content_type="application/json")


def _pieces(connection: Connection, user_id: str, head: Mapping[str, object]) -> Iterator[bytes]:
    yield to_json(head).removesuffix(b"}") + b',"records":{'
    for place, table in enumerate(personal_tables()):
        yield (b"," if place else b"") + to_json(table.name.removeprefix(TABLE_PREFIX)) + b":["
        query = table.select().where(table.c.user_id == user_id).order_by(*table.primary_key)
        rows = connection.execute(query.execution_options(yield_per=_ROWS_AT_A_TIME))
        for number, row in enumerate(rows):
            yield (b"," if number else b"") + to_json(_record(table, row), bytes_mode="base64")
        yield b"]"
    yield b"}}"


def _record(table: sa.Table, row: sa.Row[Any]) -> dict[str, Any]:
    record = row._asdict()
    if table is notices:
        record |= {name: json.loads(record[name] or "null") for name in ("data", *EARLIER)}
    return record
