"""The tags that a page needs in its head."""

import json
from urllib.parse import urlsplit

from flask import request, url_for
from markupsafe import Markup, escape

from noticebar.core import csrf
from noticebar.core.assets import asset_url
from noticebar.core.recipient import Recipient
from noticebar.core.script_words import script_words
from noticebar.live import servers
from noticebar.live.state import identity_of

# Only the small script for times holds up the first paint: rewriting them later would shift text.
_TAGS = Markup(
    '<link rel="stylesheet" href="{styles}"{nonce}>'
    '<script type="module" async blocking="render" src="{times}"'
    " data-nb-words='{words}'{nonce}></script>"
    '<script type="module" src="{main}" data-nb-page data-reader="{reader}" data-poll="{poll}" '
    'data-socket="{socket}" data-csrf="{csrf}" data-csrf-url="{csrf_url}"{nonce}></script>'
)


def head_tags(recipient: Recipient | None, nonce: str | None = None) -> Markup:
    return _TAGS.format(
        styles=asset_url("noticebar.css"),
        times=asset_url("js/times.js"),
        words=_in_single_quotes(
            json.dumps(script_words(), ensure_ascii=False, separators=(",", ":"))
        ),
        main=asset_url("js/main.js"),
        reader=identity_of(recipient),
        poll=url_for("noticebar.live.poll"),
        socket=socket_path(),
        # A visitor's script asks for one when it needs it, so that a public page sets no cookie.
        csrf=csrf.token() if recipient else "",
        csrf_url=url_for("noticebar.live.csrf_token"),
        nonce=Markup(' nonce="{}"').format(nonce) if nonce else "",
    )


def _in_single_quotes(text: str) -> Markup:
    # JSON's many double quotes then need no escaping.
    return Markup(str(escape(text)).replace("&#34;", '"'))


def socket_path() -> str:
    """Empty where the page must poll. The browser knows its scheme and host better than we do."""
    if servers.socket_key(request.environ) is None:
        return ""
    return urlsplit(url_for("noticebar.socket.connect")).path
