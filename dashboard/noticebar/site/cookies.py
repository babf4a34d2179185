"""The session cookie."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from typing import Any

from flask import Flask, Request, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from itsdangerous import BadSignature

_REMEMBERED_COOKIES = 10_000

CONFIG = {
    # Cookies ignore the port, so Flask's usual name would clash with other apps on this host.
    "SESSION_COOKIE_NAME": "noticebar_session",
    "SESSION_COOKIE_SAMESITE": "Lax",
    "SESSION_REFRESH_EACH_REQUEST": False,
    # The cookie outlives a sign-in, which ends on the server, to mark a browser as known.
    "PERMANENT_SESSION_LIFETIME": timedelta(days=365),
    # A dashboard stays open for days. The token still ends with its session.
    "WTF_CSRF_TIME_LIMIT": None,
}


class Sessions(SecureCookieSessionInterface):
    def __init__(self, app: Flask) -> None:
        serializer = self.get_signing_serializer(app)
        assert serializer
        # Checking a signature costs more than the rest of a poll, and its result never changes.
        # Whether the sign-in still holds is asked of the database each time.
        self._contents: Callable[[str], Mapping[str, Any]] = lru_cache(_REMEMBERED_COOKIES)(
            serializer.loads
        )

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession:
        return self.session_class(self.contents_of(app, request.cookies))

    def contents_of(self, app: Flask, cookies: Mapping[str, str]) -> Mapping[str, Any]:
        if cookie := cookies.get(self.get_cookie_name(app)):
            with suppress(BadSignature):
                return self._contents(cookie)
        return {}

    # These follow the request too, for a server that sets the scheme or the sub-path itself.

    def get_cookie_secure(self, app: Flask) -> bool:
        return super().get_cookie_secure(app) or request.is_secure

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"
