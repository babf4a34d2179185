"""A user's profile and preferences, and the export and erasure of all that is held on them."""

from typing import Annotated, Literal

from flask import Blueprint, Response
from pydantic import AfterValidator, Field, StringConstraints
from typing_extensions import TypedDict

from noticebar.api import export
from noticebar.api.access import Access
from noticebar.api.fields import Body
from noticebar.api.sending import Count
from noticebar.broadcasts import user_tags
from noticebar.core.fields import MAX_NAME_LENGTH, storable
from noticebar.core.locales import locale_named
from noticebar.core.recipient import Tags
from noticebar.core.runtime import runtime
from noticebar.deliveries.channel import NAME as CHANNEL_NAME
from noticebar.notices.commands import EraseUser
from noticebar.notices.outcomes import Status
from noticebar.notices.send import apply_now
from noticebar.outbox.addresses import deliverable
from noticebar.preferences import addresses, languages, store
from noticebar.preferences.store import Preferences, PreferencesPatch
from noticebar.preferences.zones import ZoneName

bp = Blueprint("Users", __name__)


def _address(typed: str) -> str:
    if address := deliverable(typed):
        return address
    raise ValueError("must be one e-mail address, such as ada@example.org")


def _locale(typed: str) -> str:
    if locale := locale_named(typed):
        return locale
    raise ValueError("must be a language, such as de or pt-BR")


def _chat_address(typed: str) -> str:
    if address := addresses.chat_address(typed):
        return address
    raise ValueError("must be one address, such as @ada or +15555550100, and no URL")


Locale = Annotated[str, StringConstraints(max_length=64), AfterValidator(_locale)]
Addresses = Annotated[
    dict[
        Annotated[str, StringConstraints(pattern=f"^{CHANNEL_NAME.pattern}$")],
        Annotated[str, AfterValidator(_chat_address)] | None,
    ],
    Field(max_length=50),
]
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
    locale: Locale | None = Field(None, examples=["de"], description="For mail and channels.")
    tags: Annotated[Tags, Field(strict=False)] | None = Field(None, examples=[["org:acme"]])
    addresses: Addresses | None = Field(
        None,
        examples=[{"slack": "@ada"}],
        description="By channel. One that is left out stays, and null clears one.",
    )


class User(TypedDict):
    id: str
    email: str | None
    name: str | None
    timezone: str | None
    locale: str | None
    tags: list[str]
    addresses: dict[str, str]


class UserExport(User):
    """`records` has the user's rows of each table, such as `notices`, as they are stored."""

    records: dict[str, list[dict[str, object]]]


@bp.put("/users/<user_id>")
def put_user(user_id: str, body: UserChanges) -> User:
    """Set a user's addresses, name, time zone, language and tags."""
    given = body.model_fields_set
    with store.changing(user_id) as connection:
        if "tags" in given:
            user_tags.replace(connection, user_id, body.tags)
        if "locale" in given:
            languages.choose_locale(connection, user_id, body.locale)
        if "addresses" in given:
            addresses.change(connection, user_id, body.addresses)
        profile = body.model_dump(include=given & {"email", "name", "timezone"})
        store.change_profile(connection, user_id, profile)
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
def erase_user(user_id: str) -> tuple[Count, Literal[204, 202]]:
    """Erase all that is held on a user. 202 says that a part is left to the background work."""
    erased = apply_now(EraseUser(user_id=user_id))
    return Count(count=erased), 202 if erased.status is Status.QUEUED else 204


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
        return User(
            id=user_id,
            email=profile.email,
            name=profile.name,
            timezone=store.saved_timezone(connection, user_id),
            locale=languages.chosen_locale(connection, user_id),
            tags=sorted(user_tags.of_users(connection, [user_id])[user_id]),
            addresses=addresses.addresses_of(connection, user_id),
        )
