"""Keeps Noticebar's tables out of a host's `flask db migrate`, which would drop them.

Alembic's `include_name` cannot do this: the host's env.py sets it, or does not.
"""

import logging
from functools import cache
from typing import Any

from alembic import util
from alembic.autogenerate import comparators

from noticebar.db.tables import TABLE_PREFIX, metadata

_LOGGERS = (
    "alembic.autogenerate.compare",
    "alembic.autogenerate.compare.constraints",
    "alembic.autogenerate.compare.tables",
    "alembic.ddl.postgresql",
)


@cache
def hide_our_tables() -> None:
    # Before Alembic 1.18 comparators have no priority, and run in the order of registration.
    priorities = getattr(util, "DispatchPriority", None)
    last: Any = {"priority": priorities.LAST} if priorities else {}
    comparators.dispatch_for("schema", **last)(_drop_our_operations)
    for name in _LOGGERS:
        logging.getLogger(name).addFilter(_is_about_the_host)


def _drop_our_operations(context: Any, upgrade: Any, _schemas: object) -> Any:
    if context.metadata is not metadata:
        upgrade.ops[:] = [
            operation
            for operation in upgrade.ops
            if not (getattr(operation, "table_name", None) or "").startswith(TABLE_PREFIX)
        ]


def _is_about_the_host(record: logging.LogRecord) -> bool:
    """Alembic logs "Detected removed table 'noticebar_…'" before the operation is dropped."""
    message = record.getMessage()
    return f"'{TABLE_PREFIX}" not in message and f".{TABLE_PREFIX}" not in message
