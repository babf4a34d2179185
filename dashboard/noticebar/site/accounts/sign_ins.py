"""Sign-ins are rows, so ending one ends it for every copy of its cookie."""

from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from noticebar import Recipient, disconnect, remove_devices
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import NOW, Prepared, param
from noticebar.preferences.languages import LanguageRow
from noticebar.site.accounts import attempts, passwords, people
from noticebar.site.accounts.attempts import Client
from noticebar.site.database import db, transaction
from noticebar.site.fields import Refused, email_address
from noticebar.site.models import Link, SignIn, User

LIFETIME = timedelta(days=30)


def holder_of(token: str) -> Recipient | None:
    """With the language that they chose."""
    # A request's first query. Noticebar's connections give up on a silent server; db's would hang.
    with runtime().database.read() as connection:
        rows = _holder(connection, digest=passwords.digest_of(token), now=clock.now())
    return Recipient(*rows[0][:-1], locale=rows[0].chosen) if rows else None


@Prepared
def _holder(sql: Dialect) -> sa.Executable:
    chosen = sa.select(LanguageRow.chosen).where(LanguageRow.user_id == User.id).label("chosen")
    valid = SignIn.token_digest == param("digest"), SignIn.expires_at > NOW
    columns = User.id, User.email, User.name, User.is_admin, chosen
    return sa.select(*columns).where(User.id == SignIn.user_id, *valid)


def with_password(email: str, password: str, client: Client) -> str:
    """Sign in, and give the token."""
    address = email_address(email)
    wrong = Refused(_("That address and password do not match an account."), status=401)
    checked_hash = _check(address, password, client, wrong)
    with transaction() as session:
        return start(session, _user_if_unchanged(address, checked_hash, client, wrong))


def change_password(user_id: str, current: str, new: str, client: Client) -> str:
    """Give the token of the one sign-in that is left."""
    address = people.get(user_id).email
    wrong = Refused(_("That is not your current password."), "current_password")
    checked_hash = _check(address, current, client, wrong)
    new_hash = passwords.hash_of(new)
    with transaction() as session:
        user = _user_if_unchanged(address, checked_hash, client, wrong)
        return restart_with_password(session, user, new_hash)


def _check(address: str, password: str, client: Client, wrong: Refused) -> str | None:
    # Counted before the check, so that guesses sent all at once are limited too.
    with transaction():
        attempts.count(address, client)
        stored = db.session.scalar(sa.select(User.password_hash).where(User.email == address))
    if not passwords.matches(stored, password):
        raise wrong
    return stored


def _user_if_unchanged(
    address: str, checked_hash: str | None, client: Client, wrong: Refused
) -> User:
    user = people.with_email(address)
    if user is None or user.password_hash != checked_hash:
        raise wrong
    attempts.forgive(address, client)
    return user


def start(session: Session, user: User) -> str:
    token, now = passwords.new_token(), clock.now()
    session.execute(sa.delete(SignIn).where(SignIn.expires_at <= now))
    session.add(
        SignIn(token_digest=passwords.digest_of(token), user_id=user.id, expires_at=now + LIFETIME)
    )
    return token


def restart_with_password(session: Session, user: User, password_hash: str) -> str:
    """Set the password, end every other way into the account, and start one new sign-in."""
    user.password_hash = password_hash
    session.execute(sa.delete(SignIn).where(SignIn.user_id == user.id))
    session.execute(sa.delete(Link).where(Link.user_id == user.id))
    disconnect(user.id)
    remove_devices(user.id)
    return start(session, user)


def end(token: str) -> None:
    with transaction() as session:
        if sign_in := session.get(SignIn, passwords.digest_of(token)):
            session.delete(sign_in)
            disconnect(sign_in.user_id)
