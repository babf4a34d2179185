"""What the processes of an installation tell each other."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.db.tables import PUBLIC_ID, Model


class FingerprintRow(Model):
    """One row, whose id is 1."""

    __tablename__ = "noticebar_secret"

    id: Mapped[int] = mapped_column(sa.Integer, primary_key=True, autoincrement=False)
    fingerprint: Mapped[str]


class HeartbeatRow(Model):
    __tablename__ = "noticebar_heartbeats"

    job: Mapped[str] = mapped_column(primary_key=True)
    well_until: Mapped[datetime]


class ProcessRow(Model):
    __tablename__ = "noticebar_processes"

    id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    sockets: Mapped[int] = mapped_column(sa.Integer)
    alive_until: Mapped[datetime]


class CounterRow(Model):
    """The sum of every process's counters, past and present."""

    __tablename__ = "noticebar_counters"

    metric: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)
    total: Mapped[int]


fingerprints, heartbeats = FingerprintRow.__table__, HeartbeatRow.__table__
processes, counters = ProcessRow.__table__, CounterRow.__table__

#: These describe the running processes, so a copy of the database leaves them behind.
NODE_TABLES = (fingerprints, heartbeats, processes)
