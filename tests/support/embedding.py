"""A bare site of another origin that embeds a host of this process."""

from contextlib import ExitStack
from datetime import datetime, timedelta

import jwt
import pytest
from werkzeug import Request, Response

from noticebar.core import clock
from tests.support.live import served_in_threads

SECRET = "s" * 32
BANNER = "<noticebar-banner></noticebar-banner>"
BELL = "<noticebar-bell></noticebar-bell>"
_PAGE = """<!DOCTYPE html>
<html lang="{lang}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Shop</title>
<script src="{noticebar}/embed.js" data-token-url="/noticebar-token" nonce="shop" async></script>
<noticebar-bar></noticebar-bar>
<header>{header}</header>
<main><h1>Shop</h1>{main}</main>
"""
_POLICY = (
    "default-src 'none'; script-src 'nonce-shop'; style-src 'nonce-shop'; img-src 'self'; "
    "connect-src 'self' http://{0} ws://{0}"
)


def token_until(instant: datetime | int, user="ada", **claims):
    return jwt.encode({"sub": user, "exp": instant} | claims, SECRET)


def hand_over(tab, token):
    """As a page does that changes its user with no reload."""
    tab.locator("script[src$='/embed.js']").evaluate(
        "(script, token) => { delete script.dataset.tokenUrl; script.dataset.token = token; }",
        token,
    )


@pytest.fixture
def start_shop(make_app, serve_here):
    """start_shop(main, header, lang, NOTICEBAR_…=…) gives the address of a page of Ada's."""
    with ExitStack() as stack:

        def start(main=BANNER, header=BELL, lang="en", **settings):
            @Request.application
            def shop(request):
                if request.path == "/noticebar-token":
                    return Response(token_until(clock.now() + timedelta(minutes=10)))
                page = _PAGE.format(noticebar=noticebar, main=main, header=header, lang=lang)
                policy = _POLICY.format(noticebar.removeprefix("http://"))
                return Response(page, 200, {"Content-Security-Policy": policy}, "text/html")

            # Another name for loopback, so that the page is not even of the same site.
            url = f"http://localhost:{stack.enter_context(served_in_threads(shop))}"
            embedding = {"NOTICEBAR_TOKEN_SECRET": SECRET, "NOTICEBAR_EMBED_ORIGINS": url}
            noticebar = serve_here(make_app(WTF_CSRF_ENABLED=True, **embedding | settings)).url
            return url

        yield start
