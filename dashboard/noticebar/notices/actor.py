"""The person who did what a notice tells of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

from noticebar.core.fields import AnyUserId, Name, UserId, id_as_text
from noticebar.core.translation import _, listed, ngettext


@dataclass(frozen=True, slots=True)
class Actor:
    """notify(7, "followed", group_key="followers", actor=Actor(9, "Grace"))

    The id is held as its text. notify() checks both fields, so making one never raises.
    """

    id: AnyUserId
    name: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", id_as_text(self.id))


def _stripped(name: object) -> object:
    return name.strip() if isinstance(name, str) else name


ActorName = Annotated[Name, BeforeValidator(_stripped)]


class _Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: UserId
    name: ActorName


def _fields_of(actor: object) -> object:
    if not isinstance(actor, Actor | dict):
        raise ValueError(f"must be an Actor(id, name), not {type(actor).__name__}")
    return {"id": actor.id, "name": actor.name} if isinstance(actor, Actor) else actor


CheckedActor = Annotated[_Checked, BeforeValidator(_fields_of)]


def who(latest: Sequence[Actor], count: int) -> str:
    """Such as "Ada, Grace and 3 others", in the recipient's language."""
    names = [actor.name for actor in latest]
    if not names:
        # Translators: stands for a name, as in "Someone followed you".
        return _("Someone")
    if count <= len(names):
        return listed(names)
    first, second = names[:2]
    return ngettext(
        "%(first)s, %(second)s and %(num)s other",
        "%(first)s, %(second)s and %(num)s others",
        count - 2,
        first=first,
        second=second,
    )
