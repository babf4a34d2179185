"""Real processes, and waiting for them."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
# Below the ports that the kernel gives to clients, and to servers that ask for port 0.
_PORTS = range(20_000, 32_000)
_MOST_CLAIMS = 64
_claims = deque()


def wait_until(condition, what="the condition", seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def free_port():
    """A TCP port that nothing else takes before its server binds it, or while that restarts.

    A UDP socket of the same number claims it against other test processes.
    """
    for _ in _PORTS:
        address = ("127.0.0.1", secrets.choice(_PORTS))
        with suppress(OSError), socket.socket() as probe, ExitStack() as stack:
            claim = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            claim.bind(address)
            probe.bind(address)
            _claims.append(stack.pop_all())
            if len(_claims) > _MOST_CLAIMS:
                _claims.popleft().close()
            return address[1]
    raise OSError("no port is free")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name):
    """The path of a program that `make test` installs. A missing one fails the test."""
    folders = [
        *sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True),
        os.environ["PATH"],
        "/usr/sbin",
    ]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found or pytest.fail(f"{name} is not installed: run `make test`")


def clean_environment(**settings):
    """This process's environment, with only the given NOTICEBAR_… settings."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("NOTICEBAR_")}
    return kept | {f"NOTICEBAR_{name.upper()}": str(value) for name, value in settings.items()}


class Server:
    """A process that listens on a loopback port, with its output in a file."""

    def __init__(self, command, port, log, env=None, cwd=ROOT):
        self.command, self.port, self.log, self.env, self.cwd = command, port, log, env, cwd
        self.url = f"http://127.0.0.1:{port}"
        self.process = None

    def start(self):
        with self.log.open("ab") as output:
            self.process = subprocess.Popen(
                [str(part) for part in self.command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=self.env,
                cwd=self.cwd,
                start_new_session=True,
            )
        wait_until(lambda: is_listening(self.port) or self.process.poll() is not None, "the port")
        assert self.process.poll() is None, self.output()
        return self

    def output(self):
        return self.log.read_text(errors="replace")

    def stop(self):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.kill()

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        wait_until(lambda: not is_listening(self.port), "the port to close")


@pytest.fixture
def start_server(tmp_path):
    """start_server(command, port, env=…) gives a Server that ends with the test."""
    servers = []

    def start(command, port, **options):
        servers.append(Server(command, port, tmp_path / f"server-{len(servers)}.log", **options))
        return servers[-1].start()

    yield start
    for server in servers:
        server.kill()
        print(server.output()[-4000:])
