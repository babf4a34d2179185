"""Open pages follow their projects: each fetches its list again when its user's feed moves on."""

import logging
from collections.abc import Iterable

from sqlalchemy import event, select
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.failures import reason_of
from noticebar.site.database import db
from noticebar.site.models import Project

log = logging.getLogger("noticebar")


def stamp_for(user_id: str) -> feed.Stamp:
    """Read it before what the page lists, so that nothing listed is older than it says."""
    version = db.session.scalar(select(feed.version_of(feed.topic_of(user_id))))
    return feed.Stamp.of(version, clock.now())


def refresh_for_members(project: Project) -> None:
    refresh_for(member.user_id for member in project.members)


def refresh_for(user_ids: Iterable[str]) -> None:
    """It happens once the current transaction has committed."""
    affected = list(user_ids)

    @event.listens_for(db.session(), "after_commit", once=True)
    def refresh(_session: object) -> None:
        try:
            with runtime().database.write() as connection:
                feed.mark_changed(connection, affected)
        except SQLAlchemyError as error:
            log.warning("Open pages were not told of a change: %s", reason_of(error))
