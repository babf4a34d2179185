"""What a notice says, in a form that page, push and mail all use."""

import logging
import re
from dataclasses import dataclass, replace
from typing import Any

from flask import current_app, url_for
from jinja2 import TemplateError, UndefinedError
from markupsafe import Markup, escape

from noticebar.core.links import local_path, safe_link
from noticebar.core.runtime import runtime
from noticebar.notices.kind_environment import is_null, with_nulls_guarded
from noticebar.notices.kinds import kind_named, level_from
from noticebar.notices.models import Notice

log = logging.getLogger("noticebar")
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


@dataclass(frozen=True, slots=True)
class Action:
    label: str
    url: str
    primary: bool
    #: A form that posts to the host, with the CSRF token; otherwise a link.
    posts: bool


@dataclass(frozen=True, slots=True)
class Wording:
    title: Markup
    body: Markup
    level: str
    icon: str
    url: str | None = None
    actions: tuple[Action, ...] = ()

    @property
    def plain_title(self) -> str:
        return self.title.striptags()


def wording_of(notice: Notice) -> Wording:
    """The newest event. Never raises: one bad notice must not break a page, a push or a digest."""
    return wording_for(notice, notice.data)


def wording_for(notice: Notice, data: dict[str, Any] | None) -> Wording:
    try:
        return render_kind(notice, data or {})
    except Exception as error:
        # Only Jinja's own messages are known to name a field and not quote the payload.
        cause = error if isinstance(error, TemplateError) else type(error).__name__
        log.warning(
            "Notice %s is shown plainly: the kind %r failed: %s", notice.id, notice.kind, cause
        )
        return _plain(notice, data or {})


def render_kind(notice: Notice, data: dict[str, Any]) -> Wording:
    template = kind_named(notice.kind).template
    if template is None:
        raise TemplateError("it has no template")
    guarded = with_nulls_guarded(data)
    earlier = [(at, with_nulls_guarded(payload or {})) for at, payload in notice.earlier]
    values = {"data": guarded, "notice": replace(notice, data=guarded, earlier=earlier)}
    functions = {"url_for": _url_for, "route": _route, **runtime().kind_globals}
    return _from_module(template.make_module(values | functions))


def _from_module(module: Any) -> Wording:
    declared = vars(module)
    title, body = _text(Markup(str(module))), Markup()
    if "title" in declared:
        title, body = _text(escape(_printable(declared["title"]))), title
    if not title:
        raise UndefinedError("the title is empty")
    level = level_from(declared.get("level"))
    actions = tuple(filter(None, map(_action, declared.get("actions") or ())))
    icon = str(declared.get("icon") or level)
    return Wording(title, body, level, icon, safe_link(declared.get("url")), actions)


def _printable(value: object) -> object:
    if value is None:
        raise UndefinedError("a title or label is null")
    return value


def _action(declared: dict[str, Any]) -> Action | None:
    posts = (declared.get("method") or "get").lower() == "post"
    # The CSRF token goes with a post, so it must not leave the site.
    url = (local_path if posts else safe_link)(declared.get("url"))
    return (
        Action(str(_printable(declared["label"])), url, bool(declared.get("primary")), posts)
        if url
        else None
    )


def _plain(notice: Notice, data: dict[str, Any]) -> Wording:
    title = data.get("title")
    if not isinstance(title, str) or not title.strip():
        words = re.sub(r"[_\s-]+", " ", notice.kind.removeprefix("notification_")).strip()
        title = words.capitalize() if notice.kind != "message" and words else "Notice"
    body = data.get("body")
    return Wording(
        _text(escape(title)), _text(escape(body if isinstance(body, str) else "")), "info", "info"
    )


def _text(html: Markup) -> Markup:
    return Markup(_CONTROL_CHARACTERS.sub("", html).strip())


def _url_for(endpoint: str, **values: Any) -> str:
    return url_for(endpoint, **{name: each for name, each in values.items() if not is_null(each)})


def _route(endpoint: str, **values: Any) -> str | None:
    """Like url_for(), but None in an app that has no such view."""
    return _url_for(endpoint, **values) if endpoint in current_app.view_functions else None
