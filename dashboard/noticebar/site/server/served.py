"""The app in one worker, from its boot to its end."""

import gc
from collections.abc import Iterable, Sequence
from contextlib import suppress
from ipaddress import ip_network
from pkgutil import resolve_name
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import jobs
from noticebar.core.runtime import EXTENSION_NAME, Runtime
from noticebar.extension import background
from noticebar.live import hub
from noticebar.operations import report
from noticebar.overleaf.listener import overleaf_app


class Served:
    def __init__(self, factory: str) -> None:
        self.app: Flask = resolve_name(factory)()
        self._runtime: Runtime = self.app.extensions[EXTENSION_NAME]
        # What is loaded by now stays, so the collector need not walk it again and again.
        gc.freeze()
        background.start(self._runtime)

    def with_overleaf_at(self, address: tuple[str, int], allowed: Sequence[str]) -> WSGIApplication:
        site, overleaf = self.app, overleaf_app(self.app, [ip_network(each) for each in allowed])
        host, port = address[0], str(address[1])

        def by_listener(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
            # gunicorn fills these two in from the listening socket, whatever the request says.
            is_overleaf = environ["SERVER_PORT"] == port and environ["SERVER_NAME"] == host
            return (overleaf if is_overleaf else site)(environ, start)

        return by_listener

    def wind_down(self) -> None:
        hub.close_all(self._runtime)
        jobs.wind_down(self._runtime)

    def sign_off(self) -> None:
        if self._runtime.settings.enabled:
            with self.app.app_context(), suppress(SQLAlchemyError):
                report.report_leaving()
