"""The cookies that Noticebar sets itself, beside the host's session."""

from datetime import timedelta

from flask import request
from werkzeug import Response

from noticebar.core.runtime import runtime

# The longest that browsers allow.
_LIFETIME = timedelta(days=400)


def remember(response: Response, name: str, value: str) -> Response:
    public_url = runtime().settings.public_url or ""
    response.set_cookie(
        name,
        value,
        max_age=_LIFETIME,
        path=request.script_root or "/",
        secure=request.is_secure or public_url.startswith("https:"),
        httponly=True,
        samesite="Lax",
    )
    return response
