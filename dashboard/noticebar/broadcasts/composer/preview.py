"""How a broadcast that is being written will look, and what will happen to it."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from markupsafe import Markup

from noticebar.broadcasts.composer.form import ComposerForm
from noticebar.broadcasts.content import WINDOW, gone_at
from noticebar.broadcasts.models import NEVER, Broadcast
from noticebar.broadcasts.revisions import Revision
from noticebar.core import clock
from noticebar.core.locales import own_name
from noticebar.core.rendering import in_locale, render_fragment
from noticebar.core.translation import _

_WIDEST_SHARE = 4


class Stretch(NamedTuple):
    """A part of the timeline."""

    phase: str
    starts_at: datetime
    #: None if it has no end.
    length: timedelta | None
    #: Its width, from 1 to 4.
    share: int


@dataclass(frozen=True)
class Preview:
    #: As it first appears, and again if the start of the work changes it.
    revisions: list[Revision]
    #: The same in each of its languages, by that language's own name.
    translations: dict[str, Markup]
    #: What is wrong, each with its field's label.
    problems: list[tuple[str, str]]
    #: Empty for one that has ended.
    timeline: list[Stretch]
    zone: ZoneInfo | None


def preview_of(form: ComposerForm) -> Preview:
    content, problems = form.read(draft=False)
    if not (form.title.data or "").strip():
        problems.pop("title")
    if not all(content[name] for name in WINDOW):
        content |= dict.fromkeys(WINDOW)
    now = clock.now()
    content |= {"title": content["title"] or _("Your title"), "level": content["level"] or "info"}
    broadcast = Broadcast(
        **content, id="", gone_at=gone_at(content), created_at=now, updated_at=now
    )
    revisions = [Revision.at(broadcast, max(broadcast.starts_at or now, now))]
    if broadcast.work_starts_at and not revisions[0].in_progress:
        revisions.append(Revision(broadcast, in_progress=True))
    translations = {own_name(each): _in(each, revisions) for each in broadcast.translations or ()}
    labelled = [(str(form.inputs[name].label.text), problem) for name, problem in problems.items()]
    return Preview(revisions, translations, labelled, _timeline(broadcast, now), form.zone)


def _in(locale: str, revisions: list[Revision]) -> Markup:
    translated = [each.translated(locale) for each in revisions]
    with in_locale(locale):
        sample = render_fragment("noticebar/broadcasts/composer/sample.html", revisions=translated)
    # The script would rewrite its times in the admin's language.
    return Markup(re.sub(r'\sdata-nb-time="\w+"', "", sample))


def _timeline(broadcast: Broadcast, now: datetime) -> list[Stretch]:
    end = max(broadcast.gone_at, now)
    start = min(max(broadcast.starts_at or now, now), end)
    work = min(max(broadcast.work_starts_at or end, start), end)
    phases = "scheduled", "upcoming" if broadcast.work_starts_at else "live", "in-progress"
    spans = [
        (phase, since, None if until == NEVER else until - since)
        for phase, (since, until) in zip(phases, pairwise([now, start, work, end]), strict=True)
        if until > since
    ]
    longest = max((length for *_, length in spans if length), default=timedelta.max)
    return [
        Stretch(
            phase, since, length, max(1, round(_WIDEST_SHARE * ((length or longest) / longest)))
        )
        for phase, since, length in spans
    ]
