"""Requests from the embed, or by a link in mail. A signature says who asks, never a cookie."""

from typing import Annotated, Any, NamedTuple, NoReturn
from urllib.parse import urlsplit

import jwt
from flask import Response, abort, request
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from noticebar.core import clock
from noticebar.core.fields import UserId, describe
from noticebar.core.recipient import Recipient, Tags
from noticebar.core.runtime import runtime
from noticebar.core.settings import Settings

#: What a token opens: its user's notices, broadcasts and preferences, and nothing of the host's.
BLUEPRINTS = frozenset(
    f"noticebar.{name}"
    for name in ("notices", "centre", "broadcasts", "preferences", "push", "live", "socket")
)
#: The query parameter of a signed link to preferences.
LINK = "link"
#: A browser cannot add a header to a socket, so there the token follows this subprotocol.
SUBPROTOCOL = "noticebar"
SWITCHED_OFF = "Embedding is off. Set NOTICEBAR_EMBED_ORIGINS to switch it on."
_NO_TOKEN = "none"
_KEY = "noticebar.embed"
_CLOCK_SKEW_SECONDS = 60
# The claims are checked here, by Noticebar's clock. `sub` may be a number.
_SIGNATURE_ONLY: Any = {
    f"verify_{claim}": False for claim in ("sub", "exp", "nbf", "iat", "aud", "jti")
}


class Admission(NamedTuple):
    recipient: Recipient | None
    #: When the token runs out, in seconds since 1970.
    ends_at: float = float("inf")
    #: Its holder is a visitor, except to the views that check the link themselves.
    link: str | None = None


def _in_seconds(time: float) -> float:
    # Read as seconds, an expiry in milliseconds would never come.
    if time > 10**12:
        raise ValueError("must be in seconds since 1970, not milliseconds")
    return time


_Seconds = Annotated[float, Field(allow_inf_nan=False), AfterValidator(_in_seconds)]


class _Claims(BaseModel):
    sub: UserId
    exp: _Seconds
    nbf: _Seconds = 0
    aud: object = None
    locale: object = None
    tags: Tags | None = None


def admission() -> Admission | None:
    """Whom `admit` let in, if this request is the embed's."""
    admitted: Admission | None = request.environ.get(_KEY)
    return admitted


def is_embedded() -> bool:
    admitted = admission()
    return admitted is not None and admitted.link is None


def link_sent() -> str | None:
    admitted = admission()
    return admitted.link if admitted else None


def admit() -> None:
    """If this request is the embed's, check it, and remember whom its token names."""
    token = _token_sent()
    if token is None:
        if request.blueprint == "noticebar.preferences" and LINK in request.args:
            request.environ[_KEY] = Admission(None, link=request.args[LINK])
        return
    settings = runtime().settings
    if not settings.embed_origins:
        refuse(403, SWITCHED_OFF)
    if request.origin is not None and not is_from_an_embedding_site():
        refuse(403, "This page's origin is not in NOTICEBAR_EMBED_ORIGINS.")
    if request.blueprint not in BLUEPRINTS:
        refuse(403, "An embed token does not open this page.")
    request.environ[_KEY] = Admission(None) if token == _NO_TOKEN else _verified(token, settings)


def is_from_an_embedding_site() -> bool:
    return request.origin in map(origin_of, runtime().settings.embed_origins)


def origin_of(url: str) -> str:
    """As a browser spells it: with no path, and no port if that is the usual one."""
    scheme, address, *_ = urlsplit(url.lower())
    return f"{scheme}://{address.removesuffix(':443' if scheme == 'https' else ':80')}"


def refuse(status: int, reason: str) -> NoReturn:
    """Answer a script in plain words. The host's error page would be rendered for nobody."""
    abort(Response(reason, status, mimetype="text/plain"))


def _token_sent() -> str | None:
    environ = request.environ
    name, _, token = environ.get("HTTP_SEC_WEBSOCKET_PROTOCOL", "").partition(",")
    sent: str | None = token if name == SUBPROTOCOL else environ.get("HTTP_X_NOTICEBAR_TOKEN")
    return sent and sent.strip()


def _verified(token: str, settings: Settings) -> Admission:
    if settings.token_secret is None:
        refuse(401, "Tokens are not accepted: NOTICEBAR_TOKEN_SECRET is not set.")
    try:
        secret = settings.token_secret.get_secret_value()
        claims = _Claims.model_validate(jwt.decode(token, secret, ["HS256"], _SIGNATURE_ONLY))
    except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
        refuse(401, "The token is not valid: sign it with HS256 and NOTICEBAR_TOKEN_SECRET.")
    except jwt.InvalidTokenError:
        refuse(401, "The token is not a JWT. Send its three parts alone, with no quotes.")
    except ValidationError as error:
        refuse(401, f"The token is not valid: {describe(error)}.")
    now = clock.now().timestamp()
    if claims.aud:
        refuse(401, "The token is for another service: leave `aud` out.")
    if claims.exp <= now:
        refuse(401, "The token has expired. Reload the page.")
    if claims.nbf > now + _CLOCK_SKEW_SECONDS:
        refuse(401, "The token is not valid yet: check its `nbf`, and the signer's clock.")
    return Admission(Recipient(claims.sub, locale=claims.locale, tags=claims.tags), claims.exp)
