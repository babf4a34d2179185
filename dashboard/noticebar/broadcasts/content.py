"""What a broadcast may say, and which times go together."""

from collections.abc import Callable, Mapping
from datetime import datetime
from itertools import permutations
from typing import Annotated, Any, NotRequired

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    with_config,
)
from pydantic_core import PydanticCustomError
from typing_extensions import TypedDict

from noticebar.broadcasts.models import NEVER, Audience, Broadcast, Level
from noticebar.core.fields import Key, Name, UtcTime, folded, storable
from noticebar.core.locales import locale_named
from noticebar.core.recipient import MAX_TAGS

MAX_TITLE_LENGTH = 200
MAX_MESSAGE_LENGTH = 2_000
MAX_PATHS = 100
MAX_TRANSLATIONS = 50
WINDOW = ("work_starts_at", "work_ends_at")
TIMES = ("starts_at", "ends_at", *WINDOW)
_ENDS = ("ends_at", "work_ends_at")
_INVISIBLE = regex.compile(r"[\s\p{Cc}\p{Default_Ignorable_Code_Point}]+")
_REASONS = {
    "before": "{field} is before {other}",
    "same": "{field} is the same as {other}",
    "missing": "{field} is needed with {other}",
    "blank": "{field} has nothing that can be seen",
    "past": "{field} is in the past, so nobody would see the broadcast",
    "not_maintenance": "{field} must be maintenance for a window of work",
}


class InvalidBroadcast(ValueError):
    """Fields that do not go together. `field` is the one to change."""

    def __init__(self, field: str, reason: str, other: str = "") -> None:
        self.field, self.reason, self.other = field, reason, other
        super().__init__(self.worded(str))

    def worded(self, name_of: Callable[[str], str]) -> str:
        """The message, with the caller's own names for the fields."""
        return _REASONS[self.reason].format(field=name_of(self.field), other=name_of(self.other))


def _tidied(value: object) -> object:
    # A browser sends a line break as two characters, and counted it as one.
    return value.replace("\r\n", "\n").lstrip("\ufeff").strip() if isinstance(value, str) else value


Title = Annotated[
    str,
    Field(min_length=1, max_length=MAX_TITLE_LENGTH),
    BeforeValidator(_tidied),
    AfterValidator(storable),
]
Message = Annotated[
    str, Field(max_length=MAX_MESSAGE_LENGTH), BeforeValidator(_tidied), AfterValidator(storable)
]


def _visible(text: str) -> str:
    if _INVISIBLE.fullmatch(text):
        raise PydanticCustomError("blank", "has nothing that can be seen")
    return text


def _one_line(text: str) -> str:
    if len(text.splitlines()) > 1:
        raise ValueError("must be on one line")
    return text


def _path(pattern: str) -> str:
    if not pattern.startswith("/") or "?" in pattern or "#" in pattern:
        raise PydanticCustomError("path", "must start with / and have no query, as in /projects/*")
    return pattern


def _targets(given: list[str]) -> list[str]:
    # An empty list is most often a look-up that found nothing. It must not come to mean everybody.
    if not given:
        raise ValueError("must not be empty; leave it out, or give null, for no limit")
    return sorted(set(given))


@with_config(ConfigDict(extra="forbid"))
class Translation(TypedDict):
    """With no `message`, its recipients get the broadcast's own."""

    title: Annotated[Title, AfterValidator(_visible)]
    message: NotRequired[Message]


def _by_locale(given: dict[str, Translation]) -> dict[str, Translation] | None:
    translations: dict[str, Translation] = {}
    for name, text in given.items():
        if not (locale := locale_named(name)):
            raise ValueError("each key must name a language, such as de or pt-BR")
        if locale in translations:
            raise ValueError(f"{locale} is there twice")
        translations[locale] = Translation(title=text["title"], message=text.get("message", ""))
    return dict(sorted(translations.items())) or None


_Line = Annotated[Name, BeforeValidator(_tidied), AfterValidator(_one_line)]
TagList = Annotated[list[_Line], Field(max_length=MAX_TAGS), AfterValidator(_targets)]
PathList = Annotated[
    list[Annotated[_Line, AfterValidator(_path)]],
    Field(max_length=MAX_PATHS),
    AfterValidator(_targets),
]
Translations = Annotated[
    dict[str, Translation], Field(max_length=MAX_TRANSLATIONS), AfterValidator(_by_locale)
]


class Content(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    title: Title
    message: Message = Field("", description="Markdown: emphasis, code and links.")
    level: Annotated[Level, BeforeValidator(folded)] = Field(
        "info", description="If left out beside a window of work, `maintenance`."
    )
    audience: Annotated[Audience, BeforeValidator(folded)] = "users"
    tags: TagList | None = Field(None, description="Only for those of the audience who have one.")
    paths: PathList | None = Field(None, description="Only on these pages, such as `/projects/*`.")
    translations: Translations | None = Field(None, description="By language, such as `pt-BR`.")
    dismissible: StrictBool = True
    draft: StrictBool = False
    starts_at: UtcTime | None = Field(None, description="Null means when it is published.")
    ends_at: UtcTime | None = Field(None, description="It ends sooner if the work does.")
    work_starts_at: UtcTime | None = None
    work_ends_at: UtcTime | None = None
    show_again: StrictBool | None = Field(
        None,
        description="Whether an edit returns it to those who dismissed it. "
        "If left out, it does when the window of the work moves.",
    )

    def stated(self) -> dict[str, Any]:
        """The content that the caller gave, with no defaults."""
        stated = self.model_dump(exclude_unset=True, include=set(CONTENT))
        return {"level": "maintenance"} | stated if self.work_starts_at else stated


class NewBroadcast(Content):
    """A broadcast to publish, or to keep as a draft."""

    key: Key | None = Field(
        None, description="If a broadcast has this key already, the fields given are changed."
    )


def _without_defaults(schema: dict[str, Any]) -> None:
    for each in schema["properties"].values():
        each.pop("default", None)


class BroadcastPatch(Content):
    """The fields to change. One that is left out stays as it is; null clears one."""

    model_config = ConfigDict(json_schema_extra=_without_defaults)

    title: Title = ""
    version: int | None = Field(
        None, description="The version that was read. If it has changed since, nothing is saved."
    )


CONTENT = tuple(name for name in Content.model_fields if name != "show_again")


def content_of(source: Broadcast | Content) -> dict[str, Any]:
    return {name: getattr(source, name) for name in CONTENT}


def gone_at(content: Mapping[str, Any]) -> datetime:
    return min(content["ends_at"] or NEVER, content["work_ends_at"] or NEVER)


def window_moved(old: Broadcast | Content, content: Mapping[str, Any]) -> bool:
    window = content["work_starts_at"], content["work_ends_at"]
    return all(window) and window != (old.work_starts_at, old.work_ends_at)


def check(
    content: Mapping[str, Any],
    old: Broadcast | Content | None,
    now: datetime,
    *,
    may_be_over: bool = False,
) -> None:
    """Raise InvalidBroadcast unless `content` can be saved, in place of `old` if there is one."""
    if _INVISIBLE.fullmatch(content["title"]):
        raise InvalidBroadcast("title", "blank")
    if (content["work_starts_at"] or content["work_ends_at"]) and content["level"] != "maintenance":
        raise InvalidBroadcast("level", "not_maintenance")
    for one, other in permutations(WINDOW):
        if content[other] and not content[one]:
            raise InvalidBroadcast(one, "missing", other)
    _check_order(content, *WINDOW)
    # Ending one early can leave it a span of no length, which must not block a change of wording.
    if old and not old.draft and all(content[name] == getattr(old, name) for name in TIMES):
        return
    for end in _ENDS:
        _check_order(content, "starts_at", end)
    if content["draft"] or (may_be_over and content["starts_at"]):
        return
    for end in _ENDS:
        if content[end] and content[end] <= now:
            raise InvalidBroadcast(end, "past")


def _check_order(content: Mapping[str, Any], start: str, end: str) -> None:
    if content[start] and content[end] and content[end] <= content[start]:
        raise InvalidBroadcast(end, "before" if content[end] < content[start] else "same", start)
