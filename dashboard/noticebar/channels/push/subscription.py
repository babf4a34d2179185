"""A browser's subscription, and the endpoints that may be sent to."""

import re
from base64 import b64decode, urlsafe_b64encode
from typing import Annotated

from cryptography.hazmat.primitives.asymmetric import ec
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from noticebar.core.embedding import origin_of
from noticebar.core.runtime import runtime

# Narrower than a URL, so that no two parsers can disagree on its host.
_ENDPOINT = re.compile(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?/[!-~]*", re.I | re.A)
_VENDORS = re.compile(
    r"""https://(
        fcm\.googleapis\.com | jmt[0-9]{1,3}\.google\.com
        | ([a-z0-9-]+\.)+(push\.services\.mozilla\.com | push\.apple\.com | notify\.windows\.com)
    )""",
    re.VERBOSE,
)
NOT_ALLOWED = (
    "must be at a browser vendor's push service, or at an origin in NOTICEBAR_PUSH_ORIGINS"
)


def is_allowed(endpoint: str) -> bool:
    """It comes from a user, who must not be able to point the server at an address of choice."""
    try:
        origin = origin_of(endpoint) if _ENDPOINT.fullmatch(endpoint) else ""
    except ValueError:
        return False
    own = map(origin_of, runtime().settings.push_origins)
    return bool(_VENDORS.fullmatch(origin)) or origin in own


def _endpoint(given: str) -> str:
    if not is_allowed(given.strip()):
        raise ValueError(NOT_ALLOWED)
    return given.strip()


def _decoded(key: str, length: int) -> bytes:
    bare = key.strip().rstrip("=")
    try:
        if len(raw := b64decode(bare + "=" * (-len(bare) % 4), b"-_", validate=True)) == length:
            return raw
    except ValueError:
        pass
    raise ValueError(f"must be {length} bytes in base64url")


def _public_key(key: str) -> str:
    point = _decoded(key, 65)
    try:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    except ValueError:
        raise ValueError("must be a P-256 public key") from None
    return urlsafe_b64encode(point).decode()


def _secret(key: str) -> str:
    return urlsafe_b64encode(_decoded(key, 16)).decode()


class SubscriptionKeys(BaseModel):
    p256dh: Annotated[str, AfterValidator(_public_key)]
    auth: Annotated[str, AfterValidator(_secret)]


class Subscription(BaseModel):
    """A browser's `PushSubscription` as JSON. Its other fields are ignored."""

    model_config = ConfigDict(frozen=True)

    endpoint: Annotated[str, Field(max_length=4096), AfterValidator(_endpoint)]
    keys: SubscriptionKeys
