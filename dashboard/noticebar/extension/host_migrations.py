"""Keeps a host's `flask db migrate` from dropping Noticebar's tables, which it does not know."""

from functools import cache
from typing import Any

from alembic.autogenerate import comparators
from alembic.util import DispatchPriority, PriorityDispatchResult

from noticebar.db.tables import TABLE_PREFIX, metadata


@cache
def hide_our_tables() -> None:
    # Unlike `include_name`, a last comparator holds in whichever order the host sets things up.
    comparators.dispatch_for("schema", priority=DispatchPriority.LAST)(_drop_our_operations)


def _drop_our_operations(context: Any, upgrade: Any, _schemas: object) -> PriorityDispatchResult:
    if context.metadata is not metadata:
        upgrade.ops[:] = [
            operation
            for operation in upgrade.ops
            if not (getattr(operation, "table_name", None) or "").startswith(TABLE_PREFIX)
        ]
    return PriorityDispatchResult.CONTINUE
