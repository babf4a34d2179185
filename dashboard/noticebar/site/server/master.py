"""gunicorn, as `noticebar serve` runs it.

This file is run as a script. Nothing of ours is imported until a worker has gevent's patches.
"""

import json
import logging
import os
import runpy
import signal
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
from gunicorn.glogging import Logger
from gunicorn.workers.ggevent import GeventWorker

_TICK_SECONDS = 0.2

_OPTIONS = {
    "proc_name": "noticebar",
    # The most that gunicorn allows. Two 255-character ids, percent-encoded, take 6,120 bytes.
    "limit_request_line": 8190,
    # proxy.py alone decides whose headers to believe.
    "forwarded_allow_ips": "",
    "forwarder_headers": "",
    "secure_scheme_headers": {},
    "control_socket_disable": True,
}


class Worker(GeventWorker):  # type: ignore[misc]
    """gunicorn has no hook for a new connection, nor for the moment a worker is told to stop."""

    alive: bool
    requests_under_way = 0

    def run(self) -> None:
        # Ctrl-C reaches the workers too, and is as gentle as SIGTERM.
        signal.signal(signal.SIGINT, _terminate)
        pool = Pool(self.worker_connections)
        servers = [self._accept_from(listener, pool) for listener in self.sockets]
        while self.alive and os.getppid() == self.ppid:
            # Not self.notify(), which exits at once if the master has gone.
            self.tmp.notify()
            gevent.sleep(_TICK_SECONDS)
        self.alive = False
        for server in servers:
            server.close()
        seconds = self.app.plan["seconds_to_finish"]
        deadline = time.monotonic() + seconds
        closing = gevent.spawn(self.app.served.wind_down, seconds)
        while (self.requests_under_way or not closing.dead) and time.monotonic() < deadline:
            gevent.sleep(0.01)
        gevent.spawn(self.app.served.sign_off).join(0.3)
        # Unwinding thousands of idle connections would take long, and nothing waits on it.
        os._exit(0)

    def _accept_from(self, listener: socket.socket, pool: Pool) -> StreamServer:
        listener.setblocking(True)
        server = StreamServer(listener, partial(self._serve, listener), spawn=pool)
        if self.cfg.workers > 1:
            server.max_accept = 1
        server.start()
        return server

    def _serve(self, listener: socket.socket, client: socket.socket, address: Any) -> None:
        self.app.served.slow_clients.add(client)
        try:
            self.handle(listener, client, address)
        finally:
            self.app.served.slow_clients.discard(client)


def _pre_request(worker: Worker, _request: object) -> None:
    worker.requests_under_way += 1


def _post_request(worker: Worker, _request: object, environ: dict[str, Any], _: object) -> None:
    worker.requests_under_way -= 1
    worker.app.served.slow_clients.wait_for_the_next_request(environ)


def _when_ready(master: Any) -> None:
    # A closed terminal ends the server. There is no file of settings to read again.
    for stop in (signal.SIGHUP, signal.SIGINT):
        signal.signal(stop, _terminate)
    # gunicorn would start a second master, which would skip the migrations.
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    if parent := master.app.plan.get("parent"):
        signal.signal(signal.SIGALRM, lambda *_: _terminate() if os.getppid() != parent else None)
        signal.setitimer(signal.ITIMER_REAL, 1, 1)


def _terminate(*_signal_and_frame: object) -> None:
    signal.raise_signal(signal.SIGTERM)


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
            "keepalive": self.plan["seconds_for_headers"],
            "graceful_timeout": self.plan["seconds_until_killed"],
            "worker_class": f"{__name__}.Worker",
            "logger_class": SharedLog,
            "when_ready": _when_ready,
            "pre_request": _pre_request,
            "post_request": _post_request,
        }
        # Older releases of gunicorn have no control socket to switch off.
        for name in options.keys() & self.cfg.settings.keys():
            self.cfg.set(name, options[name])

    def load(self) -> Any:
        from noticebar.site.server.served import Served

        self.served = Served(self.plan, self.addresses)
        return self.served.wsgi


def _address_of(descriptor: int) -> tuple[str, int]:
    with socket.socket(fileno=os.dup(descriptor)) as listener:
        host, port = listener.getsockname()[:2]
    return host, port


def main(plan: dict[str, Any]) -> None:
    log_lines = runpy.run_path(str(Path(__file__).with_name("log_lines.py")))
    log_lines["log_to_stderr"](plan["log_format"])
    # gunicorn would mount the app at this path, which is NOTICEBAR_PUBLIC_URL's to say.
    os.environ.pop("SCRIPT_NAME", None)
    Application(plan).run()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
