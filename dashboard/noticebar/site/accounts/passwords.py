"""Passwords and tokens, neither of which is stored as it is."""

import secrets
import unicodedata
from collections.abc import Callable
from hashlib import sha256
from typing import TypeVar

import gevent
from gevent.monkey import is_module_patched
from werkzeug.security import check_password_hash, generate_password_hash

from noticebar.core.translation import _
from noticebar.site.fields import Refused, text

MIN_LENGTH, MAX_LENGTH = 8, 1024
T = TypeVar("T")


def hash_of(password: str) -> str:
    """For a new password, which must be long enough."""
    if not MIN_LENGTH <= len(text(password, "password")) <= MAX_LENGTH:
        raise Refused(
            _(
                "A password has %(least)s to %(most)s characters.",
                least=MIN_LENGTH,
                most=MAX_LENGTH,
            ),
            "password",
        )
    return _in_a_thread(generate_password_hash, _normal(password))


def matches(password_hash: str | None, password: str) -> bool:
    """Takes as long when there is no hash, so that the time tells nobody who has an account."""
    if len(password) > MAX_LENGTH:
        return False
    if password_hash is None:
        _in_a_thread(generate_password_hash, _normal(password))
        return False
    return _in_a_thread(check_password_hash, password_hash, _normal(password))


def _normal(password: str) -> str:
    # Keyboards differ in how they spell one accented letter.
    return unicodedata.normalize("NFKC", password)


def _in_a_thread(slow: Callable[..., T], *arguments: str) -> T:
    """Hashing takes a tenth of a second, for which a gevent worker's sockets must not wait."""
    if not is_module_patched("socket"):
        return slow(*arguments)
    return gevent.get_hub().threadpool.apply(slow, arguments)


def new_token() -> str:
    return secrets.token_urlsafe(32)


def digest_of(token: str) -> str:
    return sha256(token.encode()).hexdigest()
