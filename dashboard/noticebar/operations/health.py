"""Whether the database answers and the background work gets done."""

import logging
from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import clock, jobs
from noticebar.core.runtime import Runtime
from noticebar.db.failures import reason_of
from noticebar.operations import report
from noticebar.operations.models import HeartbeatRow, ProcessRow

log = logging.getLogger("noticebar")


def problems(current: Runtime) -> list[str]:
    """Sentences that anybody may read. A healthy process has none."""
    try:
        with current.database.read() as connection:
            wellness = wellness_of_jobs(current, connection)
    except SQLAlchemyError as error:
        log.warning("The health check found the database failing: %s", reason_of(error))
        return ["The database does not answer."]
    return job_problems(wellness) if current.settings.enabled else []


def wellness_of_jobs(current: Runtime, connection: Connection) -> dict[str, bool]:
    """A process knows best how its own jobs are. For the rest it takes the others' word."""
    return reported_wellness(connection) | jobs.wellness(current, repeating_only=True)


def reported_wellness(connection: Connection) -> dict[str, bool]:
    is_well = report.holds_at(HeartbeatRow.well_until, clock.now())
    return {row[0]: row[1] for row in connection.execute(sa.select(HeartbeatRow.job, is_well))}


def sockets_by_process(connection: Connection) -> Sequence[int]:
    is_alive = report.holds_at(ProcessRow.alive_until, clock.now())
    return connection.scalars(sa.select(ProcessRow.sockets).where(is_alive)).all()


def running_processes(connection: Connection) -> int:
    return len(sockets_by_process(connection))


def job_problems(wellness: dict[str, bool]) -> list[str]:
    if not wellness.keys() - {report.JOB.name}:
        return ["No process runs the background work."]
    return [
        f"The background job '{job}' is failing or has stopped."
        for job, is_well in sorted(wellness.items())
        if not is_well
    ]
