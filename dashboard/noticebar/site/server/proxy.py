"""Makes a request that came through a proxy look as the browser sent it."""

from collections.abc import Iterable, Sequence
from ipaddress import ip_address
from urllib.parse import SplitResult, quote, unquote, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.middleware.proxy_fix import ProxyFix

from noticebar.core.settings import Settings
from noticebar.site.server.networks import Network, parse_networks

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def behind_proxy(app: Flask, settings: Settings) -> None:
    """Wrap `app.wsgi_app`, and set the cookie's path and Secure flag, as the settings ask."""
    wsgi: WSGIApplication = app.wsgi_app
    if settings.public_url:
        public = urlsplit(settings.public_url)
        wsgi = _at_public_origin(wsgi, public)
        if public.path:
            wsgi = _under_path(wsgi, app, public.path)
        app.config["SESSION_COOKIE_PATH"] = quote(public.path, safe="/%") or "/"
        app.config["SESSION_COOKIE_SECURE"] = public.scheme == "https"
    if proxies := parse_networks(settings.trusted_proxies, "NOTICEBAR_TRUSTED_PROXIES"):
        wsgi = _trusting(wsgi, proxies)
    app.wsgi_app = wsgi  # type: ignore[method-assign, assignment]


def _at_public_origin(wsgi: WSGIApplication, public: SplitResult) -> WSGIApplication:
    host = public.netloc.removesuffix(_DEFAULT_PORTS[public.scheme])
    origin = f"{public.scheme}://{host}"
    own_pages = f"{origin}/"

    def over_https(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        environ["wsgi.url_scheme"], environ["HTTP_HOST"] = "https", host
        return wsgi(environ, start)

    def over_http(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        # An http site may have other names too, so only Origin or Referer can tell.
        if environ.get("HTTP_HOST") != host and (
            environ.get("HTTP_ORIGIN") == origin
            or environ.get("HTTP_REFERER", "").startswith(own_pages)
        ):
            environ["HTTP_HOST"] = host
        return wsgi(environ, start)

    return over_https if public.scheme == "https" else over_http


def _under_path(wsgi: WSGIApplication, app: Flask, path: str) -> WSGIApplication:
    root = unquote(path).encode().decode("latin-1")

    def under_path(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        asked = environ["PATH_INFO"]
        if f"{asked}/".startswith(f"{root}/") and not _is_route(app, asked):
            environ["PATH_INFO"] = asked.removeprefix(root) or "/"
        environ["SCRIPT_NAME"] = root
        return wsgi(environ, start)

    return under_path


def _is_route(app: Flask, path: str) -> bool:
    """Under the root /notifications, the path /notifications may be a route with it stripped."""
    try:
        app.url_map.bind("").match(path)
    except HTTPException as refusal:
        return not isinstance(refusal, NotFound)
    return True


def _trusting(wsgi: WSGIApplication, proxies: Sequence[Network]) -> WSGIApplication:
    forwarded = ProxyFix(wsgi, x_for=0, x_proto=1, x_host=1)

    def is_proxy(address: str) -> bool:
        try:
            parsed = ip_address(address)
        except ValueError:
            return False
        parsed = getattr(parsed, "ipv4_mapped", None) or parsed
        return any(parsed in network for network in proxies)

    def trusting(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if not is_proxy(environ.get("REMOTE_ADDR", "")):
            return wsgi(environ, start)
        # Entries left of the last untrusted address came from the client, so ignore them.
        for hop in reversed(environ.get("HTTP_X_FORWARDED_FOR", "").replace(",", " ").split()):
            environ["REMOTE_ADDR"] = hop
            if not is_proxy(hop):
                break
        return forwarded(environ, start)

    return trusting
