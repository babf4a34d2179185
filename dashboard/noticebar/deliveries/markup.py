"""Turns a kind's HTML, which is written for the site's pages, into what a channel can carry."""

import re
from dataclasses import replace
from functools import partial
from urllib.parse import quote, urljoin, urlsplit, urlunsplit

import idna
import nh3
from markupsafe import Markup, escape

from noticebar.core.links import allowed_schemes, safe_link
from noticebar.core.text import shortened
from noticebar.notices.models import Notice
from noticebar.notices.wording import Wording
from noticebar.preferences.destinations import Destinations, destinations_of

_TAGS = {"a", "b", "br", "code", "em", "i", "li", "ol", "p", "strong", "ul"}
_NOT_FOR_A_URL = re.compile(r"%(?![0-9a-fA-F]{2})|[^\w%:/?#@!$&'()*+,;=.~-]+", re.ASCII)
# These match only what nh3 has written, which has one spelling.
_LINK = re.compile(r'<a href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
_BLOCK = re.compile(r"</?(?:p|li)>")


def absolute(url: str, site: str) -> str | None:
    """A full URL in ASCII, which no mail client cuts short. None if its host is no host.

    A local link leads to the origin of `site`.
    """
    try:
        parts = urlsplit(urljoin(site, url) if url.startswith("/") else url)
        user, at, host = parts.netloc.rpartition("@")
        if not host.isascii():
            name, colon, port = host.partition(":")
            host = idna.encode(name, uts46=True).decode() + colon + port
    except ValueError:
        return None
    # Brackets are allowed only around an IPv6 address.
    host = host if host.startswith("[") else _escaped(host)
    path, query, fragment = map(_escaped, parts[2:])
    return urlunsplit((parts.scheme, _escaped(user) + at + host, path, query, fragment))


def links_for(user_id: str) -> Destinations:
    """Their destinations, as `absolute` writes them."""
    to = destinations_of(user_id)
    site = absolute(to.site, to.site) or to.site
    return replace(to, site=site, centre=to.centre and absolute(to.centre, site))


def _escaped(part: str) -> str:
    return _NOT_FOR_A_URL.sub(lambda found: quote(found[0], safe="", errors="replace"), part)


def for_mail(html: Markup, max_length: int, site: str) -> Markup:
    """With absolute links, and only the tags that mail shows. Long HTML becomes plain text."""
    cleaned = nh3.clean(
        str(html).encode(errors="replace").decode(),
        url_schemes=set(allowed_schemes()),
        tags=_TAGS,
        attributes={"a": {"href"}},
        attribute_filter=partial(_absolute_link, site),
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    words = _words(cleaned)
    if len(words) <= max_length:
        return Markup(cleaned)
    return _with_line_breaks(escape(shortened(words, max_length)))


def body_of(notice: Notice, wording: Wording) -> Markup:
    # A message's body is plain text. In any other kind, a line break is only the template's.
    return _with_line_breaks(wording.body) if notice.kind == "message" else wording.body


def _with_line_breaks(html: Markup) -> Markup:
    return Markup("<br>").join(html.splitlines())


def as_text(html: Markup) -> str:
    """Of what `for_mail` gave."""
    return _words(_LINK.sub(r"\2 (\1)", str(html)))


def _words(html: str) -> str:
    lines = _BLOCK.sub(" ", str(html)).split("<br>")
    return "\n".join(Markup(line).striptags() for line in lines)


def _absolute_link(site: str, _tag: str, attribute: str, value: str) -> str | None:
    if attribute != "href":
        return value
    link = safe_link(value)
    return link and absolute(link, site)
