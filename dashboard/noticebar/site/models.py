"""The standalone app's own tables: accounts and projects."""

from datetime import datetime
from typing import Annotated

from sqlalchemy import ForeignKey, Index, String, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from noticebar import Actor
from noticebar.db.tables import NAME, PUBLIC_ID, Instant

Name = Annotated[str, mapped_column(NAME)]
Time = Annotated[datetime, mapped_column(Instant)]
PublicId = Annotated[str, mapped_column(PUBLIC_ID, primary_key=True)]
Digest = Annotated[str, mapped_column(String(64), primary_key=True)]
#: By this the notice's "Join project" button tells our invitations from Overleaf's.
TOKEN_PREFIX = "nb_"


class Base(DeclarativeBase):
    pass


class Lock(Base):
    """One row, which `database.transaction` takes first."""

    __tablename__ = "site_lock"

    name: Mapped[str] = mapped_column(String(16), primary_key=True)


class User(Base):
    __tablename__ = "site_users"

    id: Mapped[Name] = mapped_column(primary_key=True)
    #: In lower case.
    email: Mapped[Name] = mapped_column(unique=True, index=True)
    name: Mapped[Name]
    #: None until a one-time link has been used to set one.
    password_hash: Mapped[str | None] = mapped_column(Text)
    is_admin: Mapped[bool] = mapped_column(index=True)
    created_at: Mapped[Time]

    @property
    def actor(self) -> Actor:
        return Actor(self.id, self.name)


def _user() -> ForeignKey:
    return ForeignKey("site_users.id", ondelete="CASCADE")


class SignIn(Base):
    """One device that is signed in. Deleting the row signs it out."""

    __tablename__ = "site_sign_ins"

    token_digest: Mapped[Digest]
    user_id: Mapped[Name] = mapped_column(_user(), index=True)
    expires_at: Mapped[Time] = mapped_column(index=True)


class Link(Base):
    """A one-time link that sets a user's password or, with no user, makes the first admin."""

    __tablename__ = "site_links"

    token_digest: Mapped[Digest]
    user_id: Mapped[str | None] = mapped_column(NAME, _user(), index=True)
    expires_at: Mapped[Time]

    user: Mapped[User | None] = relationship()


class Attempts(Base):
    """How many sign-ins have failed lately, for one address, client or browser."""

    __tablename__ = "site_attempts"

    subject_digest: Mapped[Digest]
    count: Mapped[int]
    expires_at: Mapped[Time] = mapped_column(index=True)


class Project(Base):
    __tablename__ = "site_projects"

    id: Mapped[PublicId]
    name: Mapped[Name]
    owner_id: Mapped[Name] = mapped_column(ForeignKey("site_users.id"), index=True)
    updated_at: Mapped[Time]

    owner: Mapped[User] = relationship()
    #: The owner is one of them.
    members: Mapped[list["Member"]] = relationship(
        cascade="all, delete-orphan", order_by="Member.joined_at"
    )


def _project() -> ForeignKey:
    return ForeignKey("site_projects.id", ondelete="CASCADE")


class Member(Base):
    __tablename__ = "site_members"

    project_id: Mapped[PublicId] = mapped_column(_project())
    user_id: Mapped[Name] = mapped_column(_user(), primary_key=True, index=True)
    joined_at: Mapped[Time]

    user: Mapped[User] = relationship(lazy="joined")


class Invite(Base):
    """Made out to an address, which need not have an account yet."""

    __tablename__ = "site_invites"
    __table_args__ = (Index("ix_site_invites_email", "email", "project_id", unique=True),)

    id: Mapped[PublicId]
    project_id: Mapped[str] = mapped_column(PUBLIC_ID, _project(), index=True)
    email: Mapped[Name]
    expires_at: Mapped[Time] = mapped_column(index=True)
    #: "accepted" or "declined". None while it is pending.
    answer: Mapped[str | None] = mapped_column(String(16))

    project: Mapped[Project] = relationship()

    @property
    def token(self) -> str:
        return TOKEN_PREFIX + self.id
