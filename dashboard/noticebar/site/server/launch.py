"""Hands the listening sockets to gunicorn, in a fresh interpreter.

This one has already imported ssl, psycopg and SQLAlchemy, which must come after gevent's patches.
"""

import json
import logging
import os
import resource
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from noticebar.core.settings import Settings
from noticebar.site.server import listeners
from noticebar.site.server.networks import Network

log = logging.getLogger("noticebar")

# It needs no database, so a worker that is replaced during an outage still boots.
SITE_FACTORY = "noticebar.site.factory:build_app"
#: It is how long a connection may be idle too, so it outlasts most proxies' 60 s: they hang up.
SECONDS_FOR_HEADERS = 75
SECONDS_FOR_A_BODY = 30
#: At a stop, requests and jobs get the first. After the second, the master kills what is left.
SECONDS_TO_FINISH, SECONDS_UNTIL_KILLED = 1.2, 2
_CONNECTIONS_FOR_PAGES = 6_000
_OTHER_FILES = 512


def run_server(
    site: socket.socket,
    settings: Settings,
    *,
    factory: str = SITE_FACTORY,
    workers: int = 1,
    overleaf: socket.socket | None = None,
    overleaf_allow: Sequence[Network] = (),
) -> NoReturn:
    """Become the server. Each worker calls `factory`, given as "module:function", for its app."""
    command, additions = _prepare(
        [site, overleaf] if overleaf else [site],
        settings,
        factory=factory,
        workers=workers,
        overleaf_allow=[str(network) for network in overleaf_allow],
    )
    sys.stdout.flush()
    sys.stderr.flush()
    os.execve(sys.executable, command, os.environ | additions)


def spawn_server(
    site: socket.socket, settings: Settings, *, factory: str, env: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    """Start the server as a child with the environment `env`. It ends if this process does."""
    command, additions = _prepare([site], settings, factory=factory, workers=1, parent=os.getpid())
    with site:
        return subprocess.Popen(command, env={**env, **additions}, pass_fds=[site.fileno()])


def _prepare(
    sockets: Sequence[socket.socket], settings: Settings, **plan: Any
) -> tuple[list[str], dict[str, str]]:
    for each in sockets:
        listeners.listen(each)
        each.set_inheritable(True)
    connections, live_sockets = _make_room(settings.sockets_per_worker)
    plan |= {
        "descriptors": [each.fileno() for each in sockets],
        "backlog": listeners.BACKLOG,
        "connections": connections,
        "slow_clients": (connections - live_sockets) * 2 // 3,
        "seconds_for_headers": SECONDS_FOR_HEADERS,
        "seconds_for_a_body": SECONDS_FOR_A_BODY,
        "seconds_to_finish": SECONDS_TO_FINISH,
        "seconds_until_killed": SECONDS_UNTIL_KILLED,
        "log_format": settings.log_format,
    }
    additions = {
        "NOTICEBAR_PUBLIC_URL": settings.public_url or listeners.url_of(sockets[0]),
        "NOTICEBAR_SOCKETS_PER_WORKER": str(live_sockets),
    }
    # By its path, not as a module: importing our package is what has to wait.
    master = Path(__file__).with_name("master.py")
    return [sys.executable, "-P", str(master), json.dumps(plan)], additions


def _make_room(live_sockets: int) -> tuple[int, int]:
    """Raise the open-files limit. Say how many connections fit, and how many may be sockets."""
    wanted = live_sockets + _CONNECTIONS_FOR_PAGES + _OTHER_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        # macOS has a ceiling below the hard limit that it reports.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
        allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    connections = max(allowed - _OTHER_FILES, allowed // 2)
    fitting = min(live_sockets, max(connections * 3 // 4, connections - _CONNECTIONS_FOR_PAGES))
    if fitting < live_sockets:
        log.warning(
            "The limit of %d open files leaves room for %d sockets a worker; further tabs will "
            "poll. Raise it to %d (ulimit -Hn, or LimitNOFILE in systemd).",
            *(allowed, fitting, wanted),
        )
    return connections, fitting
