"""What the dashboard lists. It is the most visited page, so this is two prepared statements."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from noticebar import Recipient
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db.dialects import Dialect
from noticebar.db.feed import Stamp, topic_of, version_of
from noticebar.db.prepared import NOW, USER, Prepared, param
from noticebar.site.models import Invite, Member, Project, User
from noticebar.site.projects.invite_notices import TOKEN_PREFIX

PAGE_SIZE = 50


@dataclass(frozen=True)
class Overview:
    stamp: Stamp
    page: int
    has_more: bool
    projects: Sequence[Sequence[Any]]
    invites: Sequence[Sequence[Any]]


def overview_for(me: Recipient, page: int) -> Overview:
    now = clock.now()
    with runtime().database.read() as connection:
        # The version is read first, so that nothing listed is older than the stamp says.
        rows = _version_and_invites(connection, topic=topic_of(me.id), email=me.email, now=now)
        projects = _projects(connection, user_id=me.id, skip=(page - 1) * PAGE_SIZE)
    has_more = len(projects) > PAGE_SIZE
    invites = [row[1:] for row in rows if row[1]]
    return Overview(Stamp.of(rows[0][0], now), page, has_more, projects[:PAGE_SIZE], invites)


@Prepared
def _projects(_sql: Dialect) -> sa.Executable:
    every = aliased(Member)
    members = sa.select(sa.func.count()).where(every.project_id == Project.id).scalar_subquery()
    return (
        sa.select(
            Project.id,
            Project.name,
            Project.owner_id,
            Project.updated_at,
            User.name.label("owner_name"),
            members.label("members"),
        )
        .join_from(Member, Project)
        .join(User, Project.owner)
        .where(Member.user_id == USER)
        .order_by(Project.updated_at.desc(), Project.id)
        .limit(PAGE_SIZE + 1)
        .offset(param("skip", sa.Integer))
    )


@Prepared
def _version_and_invites(_sql: Dialect) -> sa.Executable:
    """With no invitation, one row that holds the version alone."""
    pending = (
        sa.select(
            (TOKEN_PREFIX + Invite.id).label("token"),
            Invite.expires_at,
            Project.name,
            User.name.label("owner_name"),
        )
        .join_from(Invite, Project)
        .join(User, Project.owner)
        .where(Invite.email == param("email"), Invite.expires_at > NOW)
        .subquery()
    )
    version = sa.select(version_of(param("topic", sa.BigInteger)).label("version")).subquery()
    return (
        sa.select(version, pending)
        .outerjoin_from(version, pending, sa.true())
        .order_by(pending.c.expires_at.desc())
        .limit(PAGE_SIZE)
    )
