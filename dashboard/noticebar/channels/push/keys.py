"""The installation's key pair, and what it signs and encrypts."""

import time
from functools import lru_cache
from io import BytesIO
from types import SimpleNamespace
from typing import Any, NamedTuple

import sqlalchemy as sa
from webpush import WebPush, WebPushSubscription
from webpush.vapid import VAPID

from noticebar.channels.push.models import KeyPairRow
from noticebar.core.embedding import origin_of
from noticebar.core.runtime import runtime

# Apple refuses a token that lasts over a day, and asks that it not be renewed too often.
_TOKEN_SECONDS = 12 * 3600
_RENEWED_SECONDS = 6 * 3600


class KeyPair(NamedTuple):
    private_pem: str
    public_pem: str
    public_key: str


def key_pair() -> KeyPair:
    """The first node to need one generates it."""
    database = runtime().database
    query = sa.select(KeyPairRow.private_pem, KeyPairRow.public_pem, KeyPairRow.public_key)
    with database.read() as connection:
        if row := connection.execute(query).first():
            return KeyPair(*row)
    private, public, for_browsers = VAPID.generate_keys()
    new = KeyPair(private.decode(), public.decode(), for_browsers)
    insert = database.dialect.insert(KeyPairRow.__table__).values(id=1, **new._asdict())
    with database.write() as connection:
        connection.execute(insert.on_conflict_do_nothing())
        return KeyPair(*connection.execute(query).one())


def sealed(
    keys: KeyPair, device: sa.Row[Any], payload: bytes, contact: str
) -> tuple[bytes, dict[str, str]]:
    """A request's body and headers. `contact` is a mail address, for the push service's staff."""
    subscription = WebPushSubscription.model_validate(
        {"endpoint": device.endpoint, "keys": {"p256dh": device.p256dh, "auth": device.auth}}
    )
    message = _sender(keys, contact).get(payload, subscription)
    period = int(time.time() // _RENEWED_SECONDS)
    return message.encrypted, {
        "Content-Encoding": message.headers["content-encoding"],
        "Authorization": _authorization(keys, contact, origin_of(device.endpoint), period),
    }


@lru_cache(16)
def _sender(keys: KeyPair, contact: str) -> WebPush:
    return WebPush(BytesIO(keys.private_pem.encode()), BytesIO(keys.public_pem.encode()), contact)


@lru_cache(256)
def _authorization(keys: KeyPair, contact: str, origin: str, _period: int) -> str:
    # The token must name the whole origin, and the library would leave out a URL's port.
    scheme, _, host = origin.partition("://")
    audience: Any = SimpleNamespace(scheme=scheme, host=host)
    vapid = _sender(keys, contact).vapid
    return str(vapid.get_authorization_header(audience, contact, _TOKEN_SECONDS))
