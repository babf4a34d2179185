"""What other sites need for the embed: its script, and CORS."""

import json
from urllib.parse import quote

from flask import Response, request, session, url_for

from noticebar.core import embedding
from noticebar.core.assets import asset_url
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.script_words import script_words
from noticebar.core.settings import SetupError
from noticebar.core.web import pages_blueprint, take_confirmation
from noticebar.live.head import socket_path

bp = pages_blueprint("embed")
MIN_SECRET_LENGTH = 32
_OPEN_TO_EMBEDS = embedding.BLUEPRINTS | {"noticebar.assets", "noticebar.embed"}
_CONFIRMATION = "X-Noticebar-Confirmation"
_LOADER = """{{
  const script = document.currentScript, paths = {paths};
  import(new URL(paths.module, script.src)).then((embed) => embed.start(script, paths));
}}
"""


@bp.get("/embed.js")
def loader() -> Response:
    """A fixed address that leads to the current release's files."""
    if not runtime().settings.embed_origins:
        embedding.refuse(404, embedding.SWITCHED_OFF)
    paths = {
        "module": asset_url("js/embed.js"),
        "styles": [asset_url("noticebar.css"), asset_url("embed.css")],
        "poll": url_for("noticebar.live.poll"),
        "words": url_for("noticebar.live.words"),
        "socket": socket_path(),
        "centre": url_for("noticebar.centre.index"),
        "preferences": url_for("noticebar.preferences.index"),
    }
    return Response(
        _LOADER.format(paths=json.dumps(paths)),
        mimetype="text/javascript",
        headers={"Cache-Control": "max-age=300", "Cross-Origin-Resource-Policy": "cross-origin"},
    )


def set_up(current: Runtime) -> None:
    secret = current.settings.token_secret
    if secret and len(secret.get_secret_value()) < MIN_SECRET_LENGTH:
        raise SetupError(
            f"NOTICEBAR_TOKEN_SECRET: must have at least {MIN_SECRET_LENGTH} characters, or "
            "it can be guessed from a token. `openssl rand -hex 32` makes one."
        )
    current.app.add_template_global(embedding.is_embedded, "nb_embedded")
    current.app.add_template_global(lambda: embedding.link_sent() is not None, "nb_by_link")
    current.app.add_template_global(script_words, "nb_script_words")
    if current.settings.embed_origins:
        current.app.after_request(_allow_embedding_sites)


def _allow_embedding_sites(response: Response) -> Response:
    """Never with credentials: no other site can read what a cookie was answered with."""
    if request.blueprint not in _OPEN_TO_EMBEDS:
        return response
    response.vary.add("Origin")
    if embedding.is_from_an_embedding_site():
        response.access_control_allow_origin = request.origin
        response.headers["Access-Control-Expose-Headers"] = f"ETag, HX-Redirect, {_CONFIRMATION}"
        if request.method == "OPTIONS":
            response.access_control_allow_headers = request.access_control_request_headers
            response.access_control_max_age = 7200
    if embedding.is_embedded():
        _do_without_cookies(response)
    return response


def _do_without_cookies(response: Response) -> None:
    """The views are a host's too, where the session carries a confirmation over a redirect."""
    if confirmation := take_confirmation():
        response.headers[_CONFIRMATION] = quote(confirmation)
    session.modified = False
    response.headers.remove("Set-Cookie")
