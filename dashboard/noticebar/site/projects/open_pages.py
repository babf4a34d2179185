"""Open pages follow their projects: each fetches its list again when its user's feed moves on."""

import logging

from sqlalchemy import BigInteger, Executable, event, select
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.dialects import Dialect
from noticebar.db.failures import reason_of
from noticebar.db.prepared import Prepared, param
from noticebar.site.database import db
from noticebar.site.models import Invite, Project, User

log = logging.getLogger("noticebar")


def stamp_for(user_id: str) -> feed.Stamp:
    """Read it before what the page lists, so that nothing listed is older than it says."""
    with runtime().database.read() as connection:
        ((version,),) = _version(connection, topic=feed.topic_of(user_id))
    return feed.Stamp.of(version, clock.now())


@Prepared
def _version(sql: Dialect) -> Executable:
    return select(feed.version_of(param("topic", BigInteger)))


def refresh(project: Project) -> None:
    """Once this transaction commits, refresh the pages of all who are now in it or invited."""
    invited = select(User.id).join(Invite, Invite.email == User.email).filter_by(project=project)
    affected = {*db.session.scalars(invited), *(member.user_id for member in project.members)}

    @event.listens_for(db.session(), "after_commit", once=True)
    def mark_changed(_session: object) -> None:
        try:
            with runtime().database.write() as connection:
                feed.mark_changed(connection, affected)
        except SQLAlchemyError as error:
            log.warning("Open pages were not told of a change: %s", reason_of(error))
