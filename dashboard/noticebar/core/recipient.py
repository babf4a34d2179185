"""Who is looking."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from noticebar.core.fields import AnyUserId, Name, describe, user_id_text
from noticebar.core.locales import locale_named

MAX_TAGS = 100


def _trimmed(tag: object) -> object:
    return tag.strip() if isinstance(tag, str) else tag


Tags = Annotated[frozenset[Annotated[Name, BeforeValidator(_trimmed)]], Field(max_length=MAX_TAGS)]
_tags = TypeAdapter[frozenset[str]](Tags)


@dataclass(frozen=True, init=False)
class Recipient:
    """A host's user, as far as Noticebar needs to know them.

    Recipient(user.id, email=user.email, is_admin=user.is_admin, locale="de", tags={"org:acme"})
    """

    id: str
    email: str | None
    name: str | None
    is_admin: bool
    locale: str | None
    #: With None, the stored ones apply.
    tags: frozenset[str] | None
    #: Where each chat channel reaches them.
    addresses: Mapping[str, str] = field(hash=False)

    def __init__(
        self,
        id: AnyUserId,
        email: str | None = None,
        name: str | None = None,
        is_admin: bool = False,
        *,
        locale: object = None,
        tags: Iterable[str] | None = None,
        addresses: Mapping[str, str] | None = None,
    ) -> None:
        vars(self).update(
            id=user_id_text(id),
            email=email,
            name=name,
            is_admin=bool(is_admin),
            locale=locale_named(locale) if locale else None,
            tags=None if tags is None else _checked(tags),
            addresses=dict(addresses or {}),
        )


def _checked(tags: Iterable[str]) -> frozenset[str]:
    try:
        return _tags.validate_python(tags)
    except ValidationError as error:
        raise ValueError(f"tags: {describe(error)}") from None
