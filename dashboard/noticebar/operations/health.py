"""Whether the database answers and the background work gets done."""

import logging

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import clock, jobs
from noticebar.core.runtime import Runtime
from noticebar.db.failures import reason_of
from noticebar.operations import report
from noticebar.operations.models import heartbeats, processes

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
    now = clock.now()
    return {row.job: row.well_until > now for row in connection.execute(sa.select(heartbeats))}


def running_processes(connection: Connection) -> int:
    alive = sa.select(sa.func.count()).where(processes.c.alive_until > clock.now())
    return connection.execute(alive).scalar_one()


def job_problems(wellness: dict[str, bool]) -> list[str]:
    if not wellness.keys() - {report.JOB.name}:
        return ["No process runs the background work."]
    return [
        f"The background job '{job}' is failing or has stopped."
        for job, is_well in sorted(wellness.items())
        if not is_well
    ]
