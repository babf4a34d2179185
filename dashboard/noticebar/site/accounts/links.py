"""One-time links: to set a password, or to make the first admin. Only sending the form uses one."""

from datetime import timedelta

import sqlalchemy as sa
from flask import url_for
from sqlalchemy.orm import Session

from noticebar.core import clock
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.site.accounts import passwords, people, sign_ins
from noticebar.site.database import db, transaction
from noticebar.site.models import Link, User

LIFETIME = timedelta(days=3)


class DeadLink(Exception):
    """The message says why the link does not work, and what to do."""


def setup_link(base_url: str) -> str | None:
    """A link that makes its holder the first admin, or None if there is an admin already."""
    with transaction() as session:
        token = None if people.has_admin() else _issue(session, None)
    return token and _url(base_url, "site_links.set_up", token)


def reset_link(user_id: str, base_url: str) -> str:
    """A link that sets the user's password. It replaces any earlier one."""
    with transaction() as session:
        session.execute(sa.delete(Link).where(Link.user_id == people.get(user_id).id))
        token = _issue(session, user_id)
    return _url(base_url, "site_links.reset", token)


def _issue(session: Session, user_id: str | None) -> str:
    token, now = passwords.new_token(), clock.now()
    session.execute(sa.delete(Link).where(Link.expires_at <= now))
    session.add(
        Link(token_digest=passwords.digest_of(token), user_id=user_id, expires_at=now + LIFETIME)
    )
    return token


def _url(base_url: str, endpoint: str, token: str) -> str:
    with rendering(runtime(), RenderContext(base_url)):
        return url_for(endpoint, token=token, _external=True)


def _find(token: str) -> Link | None:
    named = Link.token_digest == passwords.digest_of(token.strip())
    return db.session.scalar(sa.select(Link).where(named, Link.expires_at > clock.now()))


def user_to_reset(token: str) -> User:
    link = _find(token)
    if link is None or link.user is None:
        raise DeadLink(
            _(
                "It was used, was replaced by a newer one, or has expired. If you chose a password "
                "with it, sign in with that. Otherwise, ask an admin for a new link."
            )
        )
    return link.user


def reset(token: str, password: str) -> str:
    """Set the password, and give the token of a sign-in."""
    password_hash = passwords.hash_of(password)
    with transaction() as session:
        return sign_ins.restart_with_password(session, user_to_reset(token), password_hash)


def check_set_up(token: str) -> None:
    if people.has_admin():
        raise DeadLink(_("This site has its admin now. Sign in, or ask that admin for an account."))
    link = _find(token)
    if link is None or link.user_id is not None:
        raise DeadLink(_("It has expired. Restart the server, and it prints a new one."))


def set_up(token: str, email: str, name: str, password: str) -> str:
    """Make the first admin, of a new account or an existing one, and give a sign-in's token."""
    admin = people.draft(email, name, is_admin=True, password=password)
    assert admin.password_hash
    with transaction() as session:
        check_set_up(token)
        session.execute(sa.delete(Link).where(Link.user_id.is_(None)))
        user = people.with_email(admin.email) or admin
        if user is admin:
            people.enrol(session, admin)
        elif name.strip():
            user.name = admin.name
        user.is_admin = True
        return sign_ins.restart_with_password(session, user, admin.password_hash)
