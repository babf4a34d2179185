"""gunicorn, as `noticebar serve` runs it.

This file is run as a script. Nothing of ours is imported until a worker has gevent's patches.
"""

import json
import logging
import os
import runpy
import socket
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import gevent
from gevent.pool import Pool
from gevent.server import StreamServer
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.glogging import Logger
from gunicorn.workers.ggevent import GeventWorker

_TICK_SECONDS = 0.2
_SECONDS_TO_FINISH_REQUESTS = 1.2

_OPTIONS = {
    "proc_name": "noticebar",
    # The master then kills what is left, so the server is gone within three seconds.
    "graceful_timeout": 2,
    # Longer than the 60 s of nginx and most load balancers, so that it is they who hang up.
    "keepalive": 75,
    # The most that gunicorn allows. Two 255-character ids, percent-encoded, take 6,120 bytes.
    "limit_request_line": 8190,
    # proxy.py alone decides whose headers to believe.
    "forwarded_allow_ips": "",
    "forwarder_headers": "",
    "secure_scheme_headers": {},
    "control_socket_disable": True,
}


class Worker(GeventWorker):  # type: ignore[misc]
    """Stops promptly with sockets open, and never lets idle connections crowd out new ones."""

    alive: bool
    requests_under_way = 0

    def run(self) -> None:
        self.pool = Pool(self.worker_connections)
        self.most_idle = self.app.plan["idle_connections"]
        servers = [self._accept_from(listener) for listener in self.sockets]
        while self.alive and os.getppid() == self.ppid:
            self.tmp.notify()
            gevent.sleep(_TICK_SECONDS)
        self.alive = False
        for server in servers:
            server.close()
        deadline = time.monotonic() + _SECONDS_TO_FINISH_REQUESTS
        farewell = gevent.spawn(self.app.served.wind_down)
        while (self.requests_under_way or not farewell.dead) and time.monotonic() < deadline:
            gevent.sleep(0.01)
        gevent.spawn(self.app.served.sign_off).join(0.3)
        # Unwinding thousands of idle connections would take long, and nothing waits on it.
        os._exit(0)

    def _accept_from(self, listener: socket.socket) -> StreamServer:
        listener.setblocking(True)
        server = StreamServer(listener, partial(self.handle, listener), spawn=self.pool)
        if self.cfg.workers > 1:
            server.max_accept = 1
        server.start()
        return server

    def handle_request(self, listener_name: Any, request: Any, client: Any, address: Any) -> None:
        self.requests_under_way += 1
        if len(self.pool) - self.requests_under_way > self.most_idle:
            request.force_close()
        try:
            super().handle_request(listener_name, request, client, address)
        finally:
            self.requests_under_way -= 1

    def handle_quit(self, signal: int, frame: object) -> None:
        """Ctrl-C is as gentle as SIGTERM."""
        self.alive = False


class Master(Arbiter):  # type: ignore[misc]
    def manage_workers(self) -> None:
        if self.app.plan.get("parent") not in (None, os.getppid()):
            raise StopIteration
        super().manage_workers()

    def handle_usr2(self) -> None:
        """gunicorn would start a second master, which would skip the migrations."""

    def handle_hup(self) -> None:
        """A closed terminal ends the server. There is no file of settings to read again."""
        raise StopIteration


class SharedLog(Logger):  # type: ignore[misc]
    def setup(self, _config: object) -> None:
        self.error_log.propagate = True
        self.error_log.setLevel(logging.WARNING)


class Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, plan: dict[str, Any]) -> None:
        self.plan = plan
        self.addresses = [_address_of(descriptor) for descriptor in plan["descriptors"]]
        super().__init__()

    def load_config(self) -> None:
        options = _OPTIONS | {
            "bind": [f"fd://{descriptor}" for descriptor in self.plan["descriptors"]],
            "backlog": self.plan["backlog"],
            "workers": self.plan["workers"],
            "worker_connections": self.plan["connections"],
            "worker_class": Worker,
            "logger_class": SharedLog,
        }
        # Older releases of gunicorn have no control socket to switch off.
        for name in options.keys() & self.cfg.settings.keys():
            self.cfg.set(name, options[name])

    def load(self) -> Any:
        from noticebar.site.server.served import Served

        self.served = Served(self.plan["factory"])
        if len(self.addresses) == 1:
            return self.served.app
        return self.served.with_overleaf_at(self.addresses[1], self.plan["overleaf_allow"])


def _address_of(descriptor: int) -> tuple[str, int]:
    with socket.socket(fileno=os.dup(descriptor)) as listener:
        host, port = listener.getsockname()[:2]
    return host, port


def main(plan: dict[str, Any]) -> None:
    log_lines = runpy.run_path(str(Path(__file__).with_name("log_lines.py")))
    log_lines["log_to_stderr"](plan["log_format"])
    # gunicorn would mount the app at this path, which is NOTICEBAR_PUBLIC_URL's to say.
    os.environ.pop("SCRIPT_NAME", None)
    Master(Application(plan)).run()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
