"""Requests a second, with wrk."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from benchmarks.rounds import alternate
from tests.support.processes import program

CONNECTIONS = 32
Load = Callable[..., float]


def raw(line: str, headers: Mapping[str, str] | None = None, body: object = None) -> str:
    fields, text = {"Host": "127.0.0.1", **(headers or {})}, ""
    if body is not None:
        text = json.dumps(body)
        fields |= {"Content-Type": "application/json", "Content-Length": str(len(text))}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"{line} HTTP/1.1\r\n{head}\r\n{text}"


def load(url: str, requests: Sequence[str], statuses: str = "200", seconds: int = 1) -> Load:
    """Each round goes on where the last one stopped. Any other status fails it."""
    sent = 0

    def run(seconds: int = seconds) -> float:
        nonlocal sent
        turn = sent % len(requests)
        with tempfile.NamedTemporaryFile() as file:
            file.write("\0".join([*requests[turn:], *requests[:turn]]).encode())
            file.flush()
            command = [program("wrk"), "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=10s"]
            command += ["-s", Path(__file__).with_name("wrk.lua"), url, "--", file.name, statuses]
            count, microseconds, wrong = map(int, subprocess.check_output(command).split()[-3:])
        assert wrong == 0, f"{wrong} of {count} failed: {requests[0].split()[:2]}"
        sent += count + CONNECTIONS
        # The server is still answering what wrk left, which must not slow the next round.
        rate = count / microseconds * 1e6
        time.sleep(CONNECTIONS / max(rate, CONNECTIONS))
        return rate

    return run


def empty_route(url: str) -> Load:
    return load(url, [raw("GET /empty")])


def rates(rounds: int, loads: Mapping[str, Load]) -> dict[str, list[float]]:
    """After a round that compiles the templates and fills the pools, and is not counted."""
    for each in loads.values():
        each(1)
    return alternate(rounds, loads)
