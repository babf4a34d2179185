"""What the processes of an installation tell each other."""

import sqlalchemy as sa

from noticebar.db.tables import NAME, PUBLIC_ID, Instant, metadata

#: One row, whose id is 1.
fingerprints = sa.Table(
    "noticebar_secret",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("fingerprint", NAME, nullable=False),
)

heartbeats = sa.Table(
    "noticebar_heartbeats",
    metadata,
    sa.Column("job", NAME, primary_key=True),
    sa.Column("well_until", Instant, nullable=False),
)

processes = sa.Table(
    "noticebar_processes",
    metadata,
    sa.Column("id", PUBLIC_ID, primary_key=True),
    sa.Column("sockets", sa.Integer, nullable=False),
    sa.Column("alive_until", Instant, nullable=False),
)

#: The sum of every process's counters, past and present.
counters = sa.Table(
    "noticebar_counters",
    metadata,
    sa.Column("metric", NAME, primary_key=True),
    sa.Column("label", NAME, primary_key=True),
    sa.Column("total", sa.BigInteger, nullable=False),
)

#: These describe the running processes, so a copy of the database leaves them behind.
NODE_TABLES = (fingerprints, heartbeats, processes)
