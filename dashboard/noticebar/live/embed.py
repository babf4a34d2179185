"""What other sites need for the embed: its script, and CORS."""

import json

from flask import Response, request, url_for

from noticebar.core import embedding
from noticebar.core.assets import asset_url
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.settings import SetupError
from noticebar.core.web import pages_blueprint
from noticebar.live.head import socket_path

bp = pages_blueprint("embed")
MIN_SECRET_LENGTH = 32
_OPEN_TO_EMBEDS = embedding.BLUEPRINTS | {"noticebar.assets", "noticebar.embed"}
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
        "socket": socket_path(),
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
    if current.settings.embed_origins:
        current.app.after_request(_allow_embedding_sites)


def _allow_embedding_sites(response: Response) -> Response:
    """Never with credentials: no other site can read what a cookie was answered with."""
    if request.blueprint not in _OPEN_TO_EMBEDS:
        return response
    response.vary.add("Origin")
    if embedding.is_from_an_embedding_site():
        response.access_control_allow_origin = request.origin
        response.headers["Access-Control-Expose-Headers"] = "ETag"
        if request.method == "OPTIONS":
            response.access_control_allow_headers = request.access_control_request_headers
            response.access_control_max_age = 7200
    return response
