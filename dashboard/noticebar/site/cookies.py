"""The session cookie."""

from datetime import timedelta

from flask import Flask, request
from flask.sessions import SecureCookieSessionInterface
from itsdangerous import URLSafeTimedSerializer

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
    """The cookie follows the request, for a server that sets the scheme or sub-path itself."""

    _serializer: URLSafeTimedSerializer | None = None

    def get_signing_serializer(self, app: Flask) -> URLSafeTimedSerializer | None:
        # Flask would make one for each request. This app's key is set once, at its start.
        self._serializer = self._serializer or super().get_signing_serializer(app)
        return self._serializer

    def get_cookie_secure(self, app: Flask) -> bool:
        return super().get_cookie_secure(app) or request.is_secure

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"
