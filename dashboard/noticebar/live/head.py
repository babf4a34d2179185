"""The tags that a page needs in its head."""

import json
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import urlsplit

from flask import current_app, request, url_for
from markupsafe import Markup, escape

from noticebar.core import csrf
from noticebar.core.assets import asset_url
from noticebar.core.recipient import Recipient
from noticebar.core.rendering import RenderContext, render_context
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.script_words import script_words
from noticebar.live import servers
from noticebar.live.state import identity_of


def head_tags(recipient: Recipient | None, nonce: str | None = None) -> Markup:
    # A host's url_defaults can make the addresses depend on anything.
    varies = current_app.url_default_functions.get(None)
    build = _shared_parts if varies else runtime().service(_shared_parts_cache)
    styles, times, main = build(render_context(), servers.socket_key(request.environ))
    # A visitor's script asks for one when it needs it, so that a public page sets no cookie.
    token = escape(csrf.token()) if recipient else ""
    allowed = f' nonce="{escape(nonce)}"' if nonce else ""
    return Markup(
        f'<link rel="stylesheet" {styles}{allowed}>'
        # Only this small script holds up the first paint: rewriting times later would shift text.
        f'<script type="module" async blocking="render" {times}{allowed}></script>'
        f'<script type="module" {main} data-reader="{identity_of(recipient)}" '
        f'data-csrf="{token}"{allowed}></script>'
    )


def socket_path() -> str:
    """Empty where the page must poll. The browser knows its scheme and host better than we do."""
    if servers.socket_key(request.environ) is None:
        return ""
    return urlsplit(url_for("noticebar.socket.connect")).path


def _shared_parts(_context: RenderContext, _socket_key: str | None) -> tuple[str, str, str]:
    """Each tag's attributes that are the same for everybody. They depend only on the arguments."""
    words = json.dumps(script_words(), ensure_ascii=False, separators=(",", ":"))
    return (
        Markup('href="{}"').format(asset_url("noticebar.css")),
        Markup("src=\"{}\" data-nb-words='{}'").format(
            asset_url("js/times.js"), _in_single_quotes(words)
        ),
        Markup('src="{}" data-nb-page data-poll="{}" data-socket="{}" data-csrf-url="{}"').format(
            asset_url("js/main.js"),
            url_for("noticebar.live.poll"),
            socket_path(),
            url_for("noticebar.live.csrf_token"),
        ),
    )


def _shared_parts_cache(_current: Runtime) -> Callable[..., tuple[str, str, str]]:
    # Bounded, since a request can name any host and language.
    return lru_cache(maxsize=256)(_shared_parts)


def _in_single_quotes(text: str) -> Markup:
    # JSON's many double quotes then need no escaping.
    return Markup(str(escape(text)).replace("&#34;", '"'))
