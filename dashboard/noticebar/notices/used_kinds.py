"""A host's pages offer a built-in kind, and its category, only once that host has sent one."""

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.core.runtime import Runtime, runtime
from noticebar.db.database import after_commit
from noticebar.db.dialects import dialect_of
from noticebar.db.tables import Model
from noticebar.notices.kinds import Kind, all_kinds


class UsedKind(Model):
    __tablename__ = "noticebar_used_kinds"

    kind: Mapped[str] = mapped_column(primary_key=True)


def _recorded(_current: Runtime) -> set[str]:
    return set()


def record_use(connection: Connection, kind: Kind) -> None:
    recorded = runtime().service(_recorded)
    if kind.optional and kind.name not in recorded:
        insert = dialect_of(connection).insert(UsedKind.__table__).values(kind=kind.name)
        connection.execute(insert.on_conflict_do_nothing())
        after_commit(connection, lambda: recorded.add(kind.name))


def offered_kinds(connection: Connection) -> list[Kind]:
    kinds = list(all_kinds().values())
    if runtime().offers_every_kind:
        return kinds
    used = set(connection.scalars(sa.select(UsedKind.kind)))
    return [kind for kind in kinds if not kind.optional or kind.name in used]


def offered_categories(connection: Connection) -> list[str]:
    return sorted({kind.category for kind in offered_kinds(connection)} | {"general"})
