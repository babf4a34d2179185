"""A revision: one appearance of a broadcast, which is what a recipient dismisses.

A broadcast's revisions are numbered. "Show again" adds two, and the start of the work adds one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from markupsafe import Markup

from noticebar.broadcasts import paths
from noticebar.broadcasts.markdown import message_html
from noticebar.broadcasts.models import Broadcast
from noticebar.core.bidi import Text, isolated
from noticebar.core.locales import closest, language_tag

#: The last revision that a recipient dismissed, by broadcast id.
Dismissed = Mapping[str, int]


@dataclass(frozen=True)
class Revision:
    broadcast: Broadcast
    in_progress: bool
    #: Those of a translation's title and message, as HTML's `lang` spells them.
    language: str | None = None
    message_language: str | None = None
    _translations: dict[str, "Revision"] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def at(cls, broadcast: Broadcast, now: datetime) -> "Revision":
        return cls(broadcast, bool(broadcast.work_starts_at and broadcast.work_starts_at <= now))

    @property
    def number(self) -> int:
        return 2 * self.broadcast.generation + self.in_progress

    @cached_property
    def token(self) -> str:
        # One that cannot be dismissed is shown even to those who dismissed it while it could.
        return f"{self.broadcast.id}-{self.number if self.broadcast.dismissible else 'fixed'}"

    @cached_property
    def title(self) -> str:
        return _for_a_bdi(self.broadcast.title)

    @cached_property
    def message(self) -> Markup:
        return _for_a_bdi(message_html(self.broadcast.message))

    @cached_property
    def edition(self) -> str:
        """Differs whenever its row in the bar may."""
        return f"{self.token}-{self.in_progress}-{self.broadcast.version}-{self.broadcast.serial}"

    @cached_property
    def patterns(self) -> tuple[paths.Pattern, ...]:
        """Empty if it is on every page."""
        return tuple(map(paths.parsed, self.broadcast.paths or ()))

    def is_on(self, path: str) -> bool:
        return not self.patterns or paths.matches_any(self.patterns, path)

    def translated(self, locale: str) -> "Revision":
        """With the closest translation in place of its text, if it has one."""
        translations = self.broadcast.translations
        if not translations or not (readable := closest(locale, translations)):
            return self
        if (name := readable[0]) not in self._translations:
            text = translations[name]
            message = text["message"] or self.broadcast.message
            broadcast = replace(self.broadcast, title=text["title"], message=message)
            languages = language_tag(name), language_tag(name) if text["message"] else None
            self._translations[name] = Revision(broadcast, self.in_progress, *languages)
        return self._translations[name]


def _for_a_bdi(text: Text) -> Text:
    # The end of an isolate that the text never began would break out of the element's.
    return isolated(text, "ltr") if "\N{POP DIRECTIONAL ISOLATE}" in text else text


def hidden_tokens(dismissed: Dismissed) -> set[str]:
    """Whoever dismissed work in progress is spared its announcement too, if it is put off."""
    return {
        f"{broadcast_id}-{each}"
        for broadcast_id, number in dismissed.items()
        for each in (number, number - number % 2)
    }
