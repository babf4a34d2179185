"""A user's profile and preferences, and the export and erasure of all that is held on them."""

from typing import Annotated, Literal

from flask import Blueprint, Response
from pydantic import AfterValidator, Field, StringConstraints
from typing_extensions import TypedDict

from noticebar.api import export
from noticebar.api.access import Access
from noticebar.api.fields import Body
from noticebar.core.fields import MAX_NAME_LENGTH, storable
from noticebar.core.runtime import runtime
from noticebar.notices.commands import EraseUser
from noticebar.notices.send import apply_now
from noticebar.outbox.addresses import deliverable
from noticebar.preferences import store
from noticebar.preferences.store import Preferences, PreferencesPatch
from noticebar.preferences.zones import ZoneName

bp = Blueprint("Users", __name__)


def _address(typed: str) -> str:
    if address := deliverable(typed):
        return address
    raise ValueError("must be one e-mail address, such as ada@example.org")


Address = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=254), AfterValidator(_address)
]
FullName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=MAX_NAME_LENGTH),
    AfterValidator(storable),
]


class UserChanges(Body):
    """What is left out stays, so that a sync keeps the zone that the user chose. Null clears."""

    email: Address | None = Field(None, examples=["ada@example.org"])
    name: FullName | None = None
    timezone: ZoneName | None = Field(None, examples=["Europe/Paris"])


class User(TypedDict):
    id: str
    email: str | None
    name: str | None
    timezone: str | None


class UserExport(User):
    """`records` has the user's rows of each table, such as `notices`, as they are stored."""

    records: dict[str, list[dict[str, object]]]


@bp.put("/users/<user_id>")
def put_user(user_id: str, body: UserChanges) -> User:
    """Set a user's mail address, name and time zone."""
    store.save_profile(user_id, **body.model_dump(exclude_unset=True))
    return _user(user_id)


# An export and an erasure are owed even while notices are switched off.
@bp.get("/users/<user_id>")
@Access(even_when_off=True)
def export_user(user_id: str) -> Annotated[Response, UserExport]:
    """Export all that is held on a user."""
    pieces = export.stream(runtime().database, user_id, _user(user_id))
    return Response(pieces, content_type="application/json")


@bp.delete("/users/<user_id>")
@Access(even_when_off=True)
def erase_user(user_id: str) -> tuple[str, Literal[204]]:
    """Erase all that is held on a user."""
    apply_now(EraseUser(user_id=user_id))
    return "", 204


@bp.get("/users/<user_id>/preferences")
def get_preferences(user_id: str) -> Annotated[dict[str, object], Preferences]:
    """Get a user's preferences, with the defaults filled in."""
    return store.preferences_of(user_id).model_dump()


@bp.patch("/users/<user_id>/preferences")
def update_preferences(
    user_id: str, body: PreferencesPatch
) -> Annotated[dict[str, object], Preferences]:
    """Change some of a user's preferences."""
    return store.update(user_id, body).model_dump()


def _user(user_id: str) -> User:
    with runtime().database.snapshot() as connection:
        profile = store.profile_of(connection, user_id)
        timezone = store.saved_timezone(connection, user_id)
    return User(id=user_id, email=profile.email, name=profile.name, timezone=timezone)
