"""Languages by name, as people, browsers and hosts spell them."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global, get_locale_identifier, parse_locale

ENGLISH = "en"
_LONGEST_NAME = 35


def locale_named(name: object) -> str | None:
    """`de-at` and `DE_AT.UTF-8` are `de_AT`. None if it names no language that CLDR knows."""
    text = str(name or "").strip().replace("-", "_")
    return _normalised(text) if len(text) <= _LONGEST_NAME else None


@lru_cache(maxsize=512)
def _normalised(name: str) -> str | None:
    parts = name.split("_")
    # A region or an extension that CLDR lacks still leaves the language.
    for length in range(len(parts), 0, -1):
        with suppress(ValueError, UnknownLocaleError):
            language, territory, script, *_ = parse_locale("_".join(parts[:length]))
            found = get_locale_identifier((language, territory, script))
            Locale.parse(found)
            names = cldr(ENGLISH)
            if territory in (None, *names.territories) and script in (None, *names.scripts):
                return found
    return None


@lru_cache(maxsize=512)
def cldr(locale: str) -> Locale:
    return Locale.parse(locale)


def language_tag(locale: str) -> str:
    """As HTML's `lang` and the browser's Intl spell it."""
    return locale.replace("_", "-")


@lru_cache(maxsize=512)
def own_name(locale: str) -> str:
    """What its speakers call it, such as "Français"."""
    name = cldr(locale).get_display_name() or locale
    return name[0].upper() + name[1:]


@lru_cache(maxsize=512)
def direction(locale: str) -> str:
    return cldr(locale).text_direction


def closest(locale: str, available: Iterable[str]) -> list[str]:
    """Those of `available` that a speaker of `locale` can read, the best first.

    Language and script must agree, so `pt` finds `pt_BR`, and `zh_TW` does not find `zh_Hans`.
    """
    language, script, territory = _in_full(locale)

    def distance(name: str) -> tuple[bool, bool, str]:
        its_own = parse_locale(name)[1]
        return name != locale, its_own != territory, its_own or ""

    readable = (name for name in available if _in_full(name)[:2] == (language, script))
    return sorted(readable, key=distance)


@lru_cache(maxsize=512)
def _in_full(locale: str) -> tuple[str, str | None, str | None]:
    """The language, its script, and the territory if one was named."""
    language, territory, script, *_ = parse_locale(locale)
    likely = get_global("likely_subtags")
    usual = likely.get(f"{language}_{territory}") or likely.get(language) or language
    return language, script or parse_locale(usual)[2], territory
