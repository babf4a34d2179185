"""Lets requests that arrive together share one query.

It is no cache: the query starts only after each of those who share it has asked.
"""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from noticebar.core.runtime import Runtime, runtime
from noticebar.db.prepared import Prepared


def shared_read(query: Prepared, **values: str) -> Sequence[Any]:
    current, name, mine = runtime(), (query, *values.items()), Future[Sequence[Any]]()
    not_started = current.service(_not_started)
    if (rows := not_started.setdefault(name, mine)) is mine:
        try:
            try:
                # Under gevent this lets the other requests that are ready get as far as this.
                time.sleep(0)
            finally:
                del not_started[name]
            with current.database.read() as connection:
                rows.set_result(query(connection, **values))
        except BaseException as error:
            rows.set_exception(error)
    return rows.result()


def _not_started(_current: Runtime) -> dict[object, Future[Sequence[Any]]]:
    return {}
