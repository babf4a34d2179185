"""The tags that the composer suggests: users', broadcasts', and those that requests came with."""

from collections.abc import Collection

import sqlalchemy as sa

from noticebar.broadcasts.models import Broadcast, UserTag
from noticebar.broadcasts.user_tags import joined, split
from noticebar.core.recipient import MAX_TAGS
from noticebar.core.runtime import Runtime, runtime

_MOST_REMEMBERED = 10_000
_BROADCASTS_SEARCHED = 200
_MOST_SUGGESTED = 8


def remember(tags: Collection[str]) -> None:
    """In this process only: a page writes nothing, and a host's tags are its own to keep."""
    seen = runtime().service(_seen)
    if len(seen) < _MOST_REMEMBERED:
        seen.update(tags)


def for_field(text: str) -> dict[str, str]:
    """Each tag to suggest, with what the field holds once it is chosen."""
    chosen = split(text.replace("\0", ""))
    typed = chosen.pop() if chosen and not text.rstrip().endswith(",") else ""
    tags = _tags_like(typed, chosen)
    if tags == [typed]:
        chosen.append(typed)
        tags = _tags_like("", chosen)
    return {tag: joined([*chosen, tag]) for tag in tags if tag != typed}


def _tags_like(typed: str, chosen: Collection[str]) -> list[str]:
    latest = sa.select(Broadcast.tags).order_by(Broadcast.serial.desc()).limit(_BROADCASTS_SEARCHED)
    # One step in the index for each, since DISTINCT would read every user who has the tag.
    stored = sa.select(sa.func.min(UserTag.tag))
    with runtime().database.read() as connection:
        known = {tag for tags in connection.scalars(latest) for tag in tags or ()}
        tag = connection.scalar(stored.where(UserTag.tag >= typed))
        for _ in range(_MOST_SUGGESTED + min(len(chosen), MAX_TAGS)):
            if tag is None:
                break
            known.add(tag)
            tag = connection.scalar(stored.where(UserTag.tag > tag))
    known |= runtime().service(_seen)
    like = (tag for tag in known.difference(chosen) if typed.casefold() in tag.casefold())
    return sorted(like)[:_MOST_SUGGESTED]


def _seen(_runtime: Runtime) -> set[str]:
    return set()
