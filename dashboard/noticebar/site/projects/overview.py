"""What the dashboard lists. It is the page that is opened most, so it reads rows, not models."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from noticebar import Recipient
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import NOW, USER, Prepared, param
from noticebar.site.models import TOKEN_PREFIX, Invite, Member, Project, User
from noticebar.site.projects import invites, open_pages

PAGE_SIZE = 50


class Owner(NamedTuple):
    id: str
    name: str
    email: str


class ListedProject(NamedTuple):
    id: str
    name: str
    updated_at: datetime
    owner_id: str
    owner: Owner


class ListedInvite(NamedTuple):
    token: str
    expires_at: datetime
    project: ListedProject


class Overview(NamedTuple):
    stamp: str
    page: int
    has_more: bool
    #: Each with its number of members.
    projects: Sequence[tuple[ListedProject, int]]
    invites: Sequence[ListedInvite]


def overview_for(me: Recipient, page: int) -> Overview:
    stamp = str(open_pages.stamp_for(me.id))
    with runtime().database.read() as connection:
        joined = _joined(connection, user_id=me.id, skipped=(page - 1) * PAGE_SIZE)
        invited = _invited(connection, email=me.email or "", now=clock.now())
    projects = [(_project_in(row), row.members) for row in joined[:PAGE_SIZE]]
    waiting = [
        ListedInvite(TOKEN_PREFIX + row.invite_id, row.expires_at, _project_in(row))
        for row in invited
    ]
    return Overview(stamp, page, len(joined) > PAGE_SIZE, projects, waiting)


def _project_in(row: Any) -> ListedProject:
    owner = Owner(row.owner_id, row.owner_name, row.email)
    return ListedProject(row.id, row.name, row.updated_at, row.owner_id, owner)


def _select_projects(*more: Any) -> sa.Select[Any]:
    own = Project.id, Project.name, Project.updated_at, Project.owner_id
    return sa.select(*own, User.name.label("owner_name"), User.email, *more).join(Project.owner)


@Prepared
def _joined(sql: Dialect) -> sa.Executable:
    every = aliased(Member)
    members = sa.select(sa.func.count()).where(every.project_id == Project.id).label("members")
    return (
        _select_projects(members)
        .join(Project.members)
        .where(Member.user_id == USER)
        .order_by(Project.updated_at.desc(), Project.id)
        .limit(PAGE_SIZE + 1)
        .offset(param("skipped", sa.Integer))
    )


@Prepared
def _invited(sql: Dialect) -> sa.Executable:
    return (
        _select_projects(Invite.id.label("invite_id"), Invite.expires_at)
        .join(Invite, Invite.project_id == Project.id)
        .where(Invite.email == param("email"), invites.pending_at(NOW))
        .order_by(Invite.expires_at.desc())
        .limit(PAGE_SIZE)
    )
