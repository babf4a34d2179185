"""What a notice says, in a form that page, push and mail all use."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from flask import current_app, url_for
from jinja2 import TemplateError, UndefinedError
from markupsafe import Markup, escape

from noticebar.core import bidi, host_babel
from noticebar.core.links import local_path, safe_link
from noticebar.core.locales import closest, direction, locale_named
from noticebar.core.runtime import runtime
from noticebar.core.translation import _, current_locale
from noticebar.notices.kind_environment import is_null, with_nulls_guarded
from noticebar.notices.kind_values import NOTED, texts_in
from noticebar.notices.kinds import kind_named, level_from
from noticebar.notices.models import Notice

log = logging.getLogger("noticebar")
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
#: What a kind's translation may leave to the kind.
_INHERITED = ("level", "icon", "url", "actions", "progress")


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
    #: From 0 to 1, for a bar.
    progress: float | None = None
    #: The sentence says how many there were, so the notice need not.
    counts: bool = False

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
        return _isolated(_plain(notice, _translated(notice, data or {})), data)


def render_kind(notice: Notice, data: dict[str, Any]) -> Wording:
    kind, locale, data = kind_named(notice.kind), current_locale(), _translated(notice, data)
    if kind.template is None:
        raise TemplateError("it has no template")
    guarded = with_nulls_guarded(data)
    earlier = [(at, with_nulls_guarded(payload or {})) for at, payload in notice.earlier]
    values = {"data": guarded, "notice": replace(notice, data=guarded, earlier=earlier)}
    functions = {"url_for": _url_for, "route": _route, **runtime().kind_globals}
    noted: list[str] = []
    context, chosen = values | functions | {NOTED: noted}, kind.in_locale(locale)
    with host_babel.forced(locale):
        module = kind.template.make_module(context)
        declared = vars(module)
        if chosen is not kind and chosen.template:
            module = chosen.template.make_module(context)
            declared = {key: declared.get(key) for key in _INHERITED} | vars(module)
        wording = _declared_wording(Markup(str(module)), declared, chosen.counts)
    return _isolated(wording, [data, noted, *(payload for _at, payload in notice.earlier)])


def _translated(notice: Notice, data: dict[str, Any]) -> dict[str, Any]:
    """A message's payload, with the title and body of its closest translation."""
    offered = data.get("translations")
    if notice.kind != "message" or not isinstance(offered, dict):
        return data
    by_locale = {
        locale: texts
        for name, texts in offered.items()
        if (locale := locale_named(name)) and isinstance(texts, dict)
    }
    for locale in reversed(closest(current_locale(), by_locale)):
        texts = {key: by_locale[locale].get(key) for key in ("title", "body")}
        data = data | {key: text for key, text in texts.items() if str(text or "").strip()}
    return data


def _isolated(wording: Wording, sources: object) -> Wording:
    """The values to isolate are the texts in `sources`, at any depth."""
    page_direction = direction(current_locale())
    texts = wording.title, wording.body, *(action.label for action in wording.actions)
    if page_direction == "ltr" and all(map(str.isascii, texts)):
        return wording
    values = [_CONTROL_CHARACTERS.sub("", value) for value in texts_in(sources)]
    return replace(
        wording,
        title=bidi.in_html(wording.title, values, page_direction),
        body=bidi.in_html(wording.body, values, page_direction),
        actions=tuple(
            replace(action, label=bidi.with_values_isolated(action.label, values, page_direction))
            for action in wording.actions
        ),
    )


def _declared_wording(output: Markup, declared: Mapping[str, Any], counts: bool) -> Wording:
    title, body = _text(output), Markup()
    if "title" in declared:
        title, body = _text(escape(_printable(declared["title"]))), title
    if not title:
        raise UndefinedError("the title is empty")
    level = level_from(declared.get("level"))
    actions = tuple(filter(None, map(_action, declared.get("actions") or ())))
    icon = str(declared.get("icon") or level)
    return Wording(
        title,
        body,
        level,
        icon,
        safe_link(declared.get("url")),
        actions,
        _share(declared.get("progress")),
        counts,
    )


def _share(value: object) -> float | None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return min(max(float(value), 0), 1) if is_number else None  # type: ignore[arg-type]


def _printable(value: object) -> object:
    if value is None:
        raise UndefinedError("a title or label is null")
    return value


def _action(declared: dict[str, Any]) -> Action | None:
    posts = (declared.get("method") or "get").lower() == "post"
    # The CSRF token goes with a post, so it must not leave the site.
    url = (local_path if posts else safe_link)(declared.get("url"))
    if not url:
        return None
    # gettext gives markup, and a label is plain text.
    label = _text(escape(_printable(declared["label"]))).striptags()
    return Action(label, url, bool(declared.get("primary")), posts)


def _plain(notice: Notice, data: dict[str, Any]) -> Wording:
    title = data.get("title")
    if not isinstance(title, str) or not title.strip():
        words = re.sub(r"[_\s-]+", " ", notice.kind.removeprefix("notification_")).strip()
        title = words.capitalize() if notice.kind != "message" and words else _("Notice")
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
