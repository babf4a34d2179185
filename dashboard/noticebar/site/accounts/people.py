"""Adding, finding and removing accounts."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice

import sqlalchemy as sa
from pydantic import ValidationError
from sqlalchemy.orm import Session

from noticebar import Recipient, disconnect, erase_user
from noticebar.broadcasts import user_tags
from noticebar.core import clock
from noticebar.core.fields import describe, user_id_text
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.core.text import cut
from noticebar.core.translation import _
from noticebar.site import fields
from noticebar.site.accounts import passwords
from noticebar.site.database import db, transaction
from noticebar.site.fields import MAX_NAME_LENGTH, Refused, display_name, email_address, text
from noticebar.site.models import User
from noticebar.site.projects import invites, projects


def add(
    email: str,
    name: str = "",
    *,
    user_id: str | None = None,
    is_admin: bool = False,
    password: str | None = None,
    tags: Iterable[str] = (),
) -> User:
    checked_tags = fields.tags(tags)
    user = draft(email, name, user_id=user_id, is_admin=is_admin, password=password)
    with transaction() as session:
        enrol(session, user)
    if checked_tags:
        user_tags.save(user.id, checked_tags)
    return user


def draft(
    email: str, name: str, *, user_id: str | None = None, is_admin: bool, password: str | None
) -> User:
    """A checked account that is not stored yet. Hashing is slow, so it precedes the transaction."""
    address = email_address(email)
    try:
        user_id = new_id() if user_id is None else user_id_text(user_id.strip())
    except ValidationError as error:
        # Only the command takes an id.
        raise Refused("That id will not do: " + describe(error) + ".") from None
    return User(
        id=user_id,
        email=address,
        name=display_name(name.strip() or cut(address.partition("@")[0], MAX_NAME_LENGTH)),
        password_hash=None if password is None else passwords.hash_of(password),
        is_admin=is_admin,
        created_at=clock.now(),
    )


def enrol(session: Session, user: User) -> None:
    if with_email(user.email):
        raise Refused(_("%(email)s already has an account.", email=user.email), "email")
    if session.get(User, user.id):
        raise Refused(_("Another account has the id %(id)s.", id=user.id))
    session.add(user)
    invites.deliver_waiting(user)


def set_admin(user_id: str, is_admin: bool) -> User:
    with transaction():
        user = get(user_id)
        if not is_admin:
            _spare_the_last_admin(user)
        user.is_admin = is_admin
        # Open tabs reconnect, and so join the right audience of broadcasts.
        disconnect(user.id)
    return user


def remove(user_id: str, removed_by: str | None = None) -> None:
    """Projects that have no other member go to the admin who asked, or else the earliest admin."""
    with transaction() as session:
        user = get(user_id)
        _spare_the_last_admin(user)
        admins = _other_admins(user).order_by(User.id != (removed_by or ""), User.created_at)
        projects.leave_all(user, fallback=session.scalar(admins))
        invites.forget_those_to(user)
        session.flush()
        session.delete(user)
        if failure := erase_user(user_id).reason:
            raise Refused(
                _("Their notices could not be erased: %(cause)s", cause=failure), status=503
            )


def _spare_the_last_admin(user: User) -> None:
    if user.is_admin and db.session.scalar(_other_admins(user)) is None:
        raise Refused(
            _("%(email)s is the last admin. Make somebody else one first.", email=user.email),
            status=409,
        )


def _other_admins(user: User) -> sa.Select[User]:
    return sa.select(User).where(User.is_admin, User.id != user.id).limit(1)


def has_admin() -> bool:
    return bool(db.session.scalar(sa.select(sa.exists().where(User.is_admin))))


def get(user_id: str) -> User:
    user = db.session.get(User, text(user_id, "id"))
    if user is None:
        raise Refused(_("That account is no longer there."), status=404)
    return user


def with_email(address: str) -> User | None:
    return db.session.scalar(sa.select(User).where(User.email == address))


def listed(search: str = "", after: str = "", limit: int | None = None) -> Sequence[User]:
    """In the order of their addresses, starting after one."""
    users = sa.select(User).where(User.email > text(after, "address")).order_by(User.email)
    if wanted := _folded(text(search, "search")):
        # Here and not in SQL, where letter case beyond ASCII depends on the database.
        columns = users.with_only_columns(User.id, User.email, User.name)
        with db.session.execute(columns.execution_options(yield_per=1_000)) as rows:
            found = (row.id for row in rows if any(wanted in _folded(each) for each in row))
            users = users.where(User.id.in_(list(islice(found, limit))))
    return db.session.scalars(users.limit(limit)).all()


def _folded(words: str) -> str:
    """Without letter case, accents or stray spaces."""
    letters = unicodedata.normalize("NFKD", " ".join(words.casefold().split()))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def find_recipient(user_id: str) -> Recipient | None:
    # Noticebar's connections give up on a silent server; db's would hang.
    with runtime().database.read() as connection:
        query = sa.select(User.id, User.email, User.name, User.is_admin).where(User.id == user_id)
        row = connection.execute(query).first()
    return Recipient(*row) if row else None


def user_id_for(typed: str) -> str:
    """An account's address stands for its id. Anything that is no address is an id already."""
    try:
        address = email_address(typed)
    except Refused:
        return typed
    user = with_email(address) or db.session.get(User, typed)
    if user is None:
        raise LookupError(_("No account has the address %(email)s.", email=address))
    return user.id
