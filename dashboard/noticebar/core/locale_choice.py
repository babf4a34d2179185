"""Which language a request is answered in."""

from collections.abc import Callable

from flask import request

from noticebar.core import embedding, host_babel
from noticebar.core.access import current_recipient
from noticebar.core.locales import ENGLISH, locale_named
from noticebar.core.runtime import Runtime, runtime

TAB_HEADER = "X-Noticebar-Locale"
_FOR_PROGRAMS = {"noticebar.api", "noticebar.overleaf"}


class PageLocale:
    """How a page's language is chosen. The standalone app replaces `choose`."""

    def __init__(self, _current: Runtime) -> None:
        self.choose: Callable[[], str | None] = _the_hosts


def locale_of_request() -> str | None:
    """None leaves it to the default."""
    if _FOR_PROGRAMS.intersection(request.blueprints):
        return ENGLISH
    if embedded := embedding.admission():
        return (embedded.recipient and embedded.recipient.locale) or _the_tabs()
    return _the_tabs() or runtime().service(PageLocale).choose()


def _the_tabs() -> str | None:
    """A tab keeps the language that its page came in. A socket can only say so in its address."""
    if request.blueprint == "noticebar.socket":
        return locale_named(request.args.get("locale"))
    return locale_named(request.headers.get(TAB_HEADER))


def _the_hosts() -> str | None:
    recipient = current_recipient()
    return (recipient and recipient.locale) or host_babel.locale()
