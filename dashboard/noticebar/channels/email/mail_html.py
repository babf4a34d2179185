"""Turns a kind's HTML, which is written for the site's pages, into what a mail can carry."""

import re
from datetime import datetime, tzinfo
from urllib.parse import urljoin

import nh3
from flask import request
from markupsafe import Markup, escape

from noticebar.core.links import safe_link

_TAGS = {"a", "b", "br", "code", "em", "i", "li", "ol", "p", "strong", "ul"}
_LOCAL_TIME = re.compile(r'<time datetime="([^"]+)" data-nb-time="local">[^<]*</time>')
# These match only what nh3 has written, which has one spelling.
_LINK = re.compile(r'<a href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
_BLOCK = re.compile(r"</?(?:p|li)>")


def absolute(url: str) -> str:
    return urljoin(request.host_url, url) if url.startswith("/") else url


def for_mail(html: Markup, zone: tzinfo, max_length: int) -> Markup:
    """With absolute links and times in the reader's zone. What is too long becomes plain text."""

    def in_zone(time: re.Match[str]) -> str:
        local = datetime.fromisoformat(time[1]).astimezone(zone)
        return f"{local.day} {local:%b %Y, %H:%M %Z}"

    cleaned = nh3.clean(
        _LOCAL_TIME.sub(in_zone, str(html)).encode(errors="replace").decode(),
        tags=_TAGS,
        attributes={"a": {"href"}},
        attribute_filter=_absolute_link,
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    words = _words(cleaned)
    if len(words) <= max_length:
        return Markup(cleaned)
    return with_line_breaks(escape(shortened(words, max_length)))


def with_line_breaks(html: Markup) -> Markup:
    return Markup("<br>").join(html.splitlines())


def as_text(html: Markup) -> str:
    """Of what `for_mail` gave."""
    return _words(_LINK.sub(r"\2 (\1)", str(html)))


def shortened(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1].rstrip() + "…"


def _words(html: str) -> str:
    lines = _BLOCK.sub(" ", str(html)).split("<br>")
    return "\n".join(Markup(line).striptags() for line in lines)


def _absolute_link(_tag: str, attribute: str, value: str) -> str | None:
    if attribute != "href":
        return value
    link = safe_link(value)
    return link and absolute(link)
