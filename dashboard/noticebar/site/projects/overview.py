"""What the dashboard lists."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import aliased, joinedload

from noticebar import Recipient
from noticebar.site.database import db
from noticebar.site.models import Invite, Member, Project
from noticebar.site.projects import invites, open_pages

PAGE_SIZE = 50


@dataclass(frozen=True)
class Overview:
    stamp: str
    page: int
    has_more: bool
    #: Each with its number of members.
    projects: Sequence[tuple[Project, int]]
    invites: Sequence[Invite]


def overview_for(me: Recipient, page: int) -> Overview:
    stamp = str(open_pages.stamp_for(me.id))
    every = aliased(Member)
    members = sa.select(sa.func.count()).where(every.project_id == Project.id).scalar_subquery()
    query = (
        sa.select(Project, members)
        .join(Project.members)
        .where(Member.user_id == me.id)
        .options(joinedload(Project.owner))
        .order_by(Project.updated_at.desc(), Project.id)
        .limit(PAGE_SIZE + 1)
        .offset((page - 1) * PAGE_SIZE)
    )
    found = [(project, count) for project, count in db.session.execute(query)]
    waiting = invites.newest_to(me.email or "", PAGE_SIZE)
    return Overview(stamp, page, len(found) > PAGE_SIZE, found[:PAGE_SIZE], waiting)
