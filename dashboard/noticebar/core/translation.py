"""Noticebar's own words, in the language of the render context.

    _("Snoozed until %(time)s.", time=moment)
    ngettext("%(num)s unread", "%(num)s unread", count)

Templates call them `nb_` and `nb_n`, since `_` and `ngettext` there are the host's.
"""

from collections.abc import Iterable
from functools import lru_cache
from gettext import NullTranslations
from typing import Any

from babel.lists import format_list
from babel.numbers import format_decimal, format_percent
from flask import has_request_context
from jinja2 import pass_eval_context
from jinja2.nodes import EvalContext
from markupsafe import Markup, escape
from wtforms import Field

from noticebar.core import bidi
from noticebar.core.catalogues import PLACEHOLDER, Catalogues
from noticebar.core.locales import ENGLISH, cldr, direction, language_tag
from noticebar.core.rendering import render_context
from noticebar.core.runtime import runtime


def current_locale() -> str:
    """Outside a request, as in a command, it is English."""
    return render_context().locale if has_request_context() else ENGLISH


def _(message: str, /, **values: object) -> str:
    locale, catalogue = _language()
    return _filled(catalogue.gettext(message), values, locale)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """The count is `%(num)s` in the message."""
    locale, catalogue = _language()
    return _filled(catalogue.ngettext(singular, plural, count), {"num": count, **values}, locale)


def N_(message: str) -> str:
    """Mark a constant for translation. Pass it to `_` where it is shown."""
    return message


def translate_labels(form: Iterable[Field]) -> None:
    """A form's class is made once, so its labels are only marked there, with `N_`."""
    for field in form:
        field.label.text = _(str(field.label.text))


def number(value: float) -> str:
    return _number(value, current_locale())


def percent(share: float) -> str:
    """0.4 is "40%"."""
    return format_percent(share, locale=cldr(current_locale()))


def language_attributes(locale: str | None = None) -> Markup:
    """For the root of a page, a fragment or a mail."""
    return _language_attributes(locale or current_locale())


@lru_cache(maxsize=512)
def _language_attributes(locale: str) -> Markup:
    return Markup('lang="{}" dir="{}"').format(language_tag(locale), direction(locale))


def listed(items: Iterable[str]) -> str:
    """Such as "Ada, Grace, and Alan"."""
    return format_list([isolated(item) for item in items], locale=cldr(current_locale()))


def isolated(text: bidi.Text) -> bidi.Text:
    return bidi.isolated(text, direction(current_locale()))


@pass_eval_context
def _gettext_in_template(where: EvalContext, message: str, /, **values: object) -> str:
    locale, catalogue = _language()
    return _filled(catalogue.gettext(message), values, locale, as_html=where.autoescape)


@pass_eval_context
def _ngettext_in_template(
    where: EvalContext, singular: str, plural: str, count: int, /, **values: object
) -> str:
    locale, catalogue = _language()
    translated = catalogue.ngettext(singular, plural, count)
    return _filled(translated, {"num": count, **values}, locale, as_html=where.autoescape)


TEMPLATE_GLOBALS: dict[str, Any] = {
    "nb_": _gettext_in_template,
    "nb_n": _ngettext_in_template,
    "nb_lang": language_attributes,
    "nb_locale": current_locale,
    "nb_dir": lambda: direction(current_locale()),
    "nb_number": number,
    "nb_percent": percent,
    "nb_list": listed,
    "nb_isolated": isolated,
}


def translations() -> NullTranslations:
    return _language()[1]


def _language() -> tuple[str, NullTranslations]:
    if not has_request_context():
        return ENGLISH, NullTranslations()
    locale = render_context().locale
    return locale, runtime().service(Catalogues).translations(locale)


def _filled(message: str, values: dict[str, object], locale: str, *, as_html: bool = False) -> str:
    message = _escaped(message) if as_html else message
    if not values:
        return message
    # A language with no catalogue gets English, which may not run the way that its page does.
    page_direction = direction(locale)
    runs = _direction_of(message, page_direction)
    texts = {name: _as_text(value, runs, locale) for name, value in values.items()}
    sentence = message % texts
    return sentence if runs == page_direction else bidi.running(sentence, runs)


def _as_text(value: object, runs: str, locale: str) -> str:
    if isinstance(value, int):
        return _number(value, locale)
    # Markup is ours, such as a link or a time, and isolates its own text.
    return value if isinstance(value, Markup) else bidi.isolated(str(value), runs)


# Every page says much the same, so these are worked out once.
_escaped = lru_cache(maxsize=2048, typed=True)(escape)


@lru_cache(maxsize=2048)
def _direction_of(message: str, page_direction: str) -> str:
    return bidi.direction_of(PLACEHOLDER.sub("", message), page_direction)


@lru_cache(maxsize=2048, typed=True)
def _number(value: float, locale: str) -> str:
    return format_decimal(value, locale=cldr(locale))
