"""The rows of the composer's form that each hold a translation."""

from collections.abc import Iterable, Mapping
from typing import Any

from babel import localedata
from wtforms import Form, StringField, TextAreaField

from noticebar.core.locales import cldr, locale_named, own_name
from noticebar.core.translation import N_, current_locale, translate_labels
from noticebar.preferences.languages import offered_locales


class TranslatedForm(Form):
    """Its labels are in the language of the request."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        translate_labels(self)


class TranslationRow(TranslatedForm):
    language = StringField(N_("Language"), default="")
    title = StringField(N_("Translated title"), default="")
    message = TextAreaField(N_("Translated message"), default="")

    @property
    def locale(self) -> str | None:
        return locale_named(self.language.data)

    @property
    def is_blank(self) -> bool:
        return not f"{self.title.data or ''}{self.message.data or ''}".strip()


def as_rows(translations: Mapping[str, Mapping[str, str]] | None) -> list[dict[str, str]]:
    return [{"language": locale, **text} for locale, text in (translations or {}).items()]


def languages_to_offer(in_use: Iterable[str | None]) -> list[dict[str, str]]:
    """Names by locale: first those that have a catalogue or are in use, and then the others."""
    first = offered_locales() | {each: own_name(each) for each in in_use if each}
    names = {str(code): name for code, name in cldr(current_locale()).languages.items()}
    others = (each for each in names if len(each) == 2 and localedata.exists(each))
    return [
        first,
        {each: names[each] for each in sorted(others, key=names.__getitem__) if each not in first},
    ]
