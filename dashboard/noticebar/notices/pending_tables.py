"""The queue's tables: the commands, the users who wait for each, and what it did to others."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.db.tables import PUBLIC_ID, SERIAL, Model


class QueuedCommand(Model):
    __tablename__ = "noticebar_queue"
    __table_args__ = (
        sa.Index("noticebar_queue_by_id", "id", unique=True),
        sa.Index("noticebar_queue_by_key", "key"),
        sa.Index("noticebar_queue_by_listing", "users_listed"),
    )

    #: A call that is made after another's commit has a greater serial. It is not the order of
    #: commits: on PostgreSQL a smaller one may yet appear, so nothing remembers how far it got.
    serial: Mapped[int] = mapped_column(SERIAL, primary_key=True)
    #: SQLite uses a deleted row's serial again, so a command is named by this.
    id: Mapped[str] = mapped_column(PUBLIC_ID)
    command: Mapped[str] = mapped_column(sa.Text)
    key: Mapped[str | None]
    #: False for a command for all users, until the holders of its key are looked up.
    users_listed: Mapped[bool] = mapped_column(server_default=sa.false())
    #: Its caller waits for the answer, so whoever else applies a part leaves a `QueuedResult`.
    awaited: Mapped[bool] = mapped_column(server_default=sa.false())
    #: It rises while somebody works through a large command, and the job then keeps out.
    steps: Mapped[int] = mapped_column(server_default="0")

    failures: Mapped[int] = mapped_column(server_default="0")
    error: Mapped[str | None] = mapped_column(sa.Text)
    failing_since: Mapped[datetime | None]
    retry_at: Mapped[datetime | None]
    #: From then on it is not tried, and later commands do not wait for it.
    set_aside_at: Mapped[datetime | None]


class QueuedUser(Model):
    __tablename__ = "noticebar_queue_users"
    __table_args__ = (sa.Index("noticebar_queue_users_by_recipient", "recipient_id"),)

    command_id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    #: Not `user_id`, or an erasure would also delete the calls that were made after it.
    recipient_id: Mapped[str] = mapped_column(primary_key=True)


class QueuedResult(Model):
    """What a command did to one user, in one transaction."""

    __tablename__ = "noticebar_queue_results"
    __table_args__ = (sa.Index("noticebar_queue_results_by_command", "command_id", "topic"),)

    serial: Mapped[int] = mapped_column(SERIAL, primary_key=True)
    command_id: Mapped[str] = mapped_column(PUBLIC_ID)
    #: The user's in the change feed. It is a hash, so it may outlive their erasure.
    topic: Mapped[int]
    #: JSON: an outcome or a count.
    result: Mapped[str] = mapped_column(sa.Text)


ITS_USERS = QueuedUser.command_id == QueuedCommand.id
IN_LINE = QueuedCommand.set_aside_at.is_(None)
# Asked in this way, PostgreSQL reads one entry of the primary key, whatever its statistics say.
_NEXT_WITH_USERS = (
    sa.select(QueuedUser.command_id)
    .where(QueuedUser.command_id >= QueuedCommand.id)
    .order_by(QueuedUser.command_id)
    .limit(1)
    .correlate(QueuedCommand)
    .scalar_subquery()
)
FINISHED = QueuedCommand.users_listed & _NEXT_WITH_USERS.is_distinct_from(QueuedCommand.id)
