"""The app in one worker, from its boot to its end."""

import gc
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from ipaddress import ip_network
from pkgutil import resolve_name
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import jobs
from noticebar.core.runtime import EXTENSION_NAME, Runtime
from noticebar.extension import background
from noticebar.live import hub
from noticebar.operations import report
from noticebar.overleaf.listener import overleaf_app
from noticebar.site.server.slow_clients import SlowClients


class Served:
    def __init__(self, plan: Mapping[str, Any], addresses: Sequence[tuple[str, int]]) -> None:
        self.app: Flask = resolve_name(plan["factory"])()
        self._runtime: Runtime = self.app.extensions[EXTENSION_NAME]
        wsgi: WSGIApplication = self.app
        if len(addresses) > 1:
            wsgi = self._with_overleaf_at(addresses[1], plan["overleaf_allow"])
        self.slow_clients = SlowClients(plan["slow_clients"], plan["seconds_for_a_body"])
        self.wsgi = self.slow_clients.with_whole_bodies(wsgi)
        # What is loaded by now stays, so the collector need not walk it again and again.
        gc.freeze()
        background.start(self._runtime)

    def _with_overleaf_at(
        self, address: tuple[str, int], allowed: Sequence[str]
    ) -> WSGIApplication:
        site, overleaf = self.app, overleaf_app(self.app, [ip_network(each) for each in allowed])
        host, port = address[0], str(address[1])

        def by_listener(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
            # gunicorn fills these two in from the listening socket, whatever the request says.
            is_overleaf = environ["SERVER_PORT"] == port and environ["SERVER_NAME"] == host
            return (overleaf if is_overleaf else site)(environ, start)

        return by_listener

    def wind_down(self, seconds: float) -> None:
        hub.close_all(self._runtime)
        jobs.wind_down(self._runtime, seconds)

    def sign_off(self) -> None:
        if self._runtime.settings.enabled:
            with self.app.app_context(), suppress(SQLAlchemyError):
                report.report_leaving()
