"""How long somebody else waits during a large call, and during the same call at a tenth its size.

One client reads Overleaf's list of one user, and another sends notices to a second, both over
HTTP, for as long as the call lasts. The server does its background work meanwhile.
"""

import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import requests
import sqlalchemy as sa

from benchmarks import import_memory
from benchmarks.rounds import figure, print_ratio, print_result
from benchmarks.size import scaled
from benchmarks.store import BUSY_USER, PAYLOAD, USERS, Running, Store
from noticebar.core import clock
from noticebar.deliveries.models import deliveries
from noticebar.notices.history import history
from noticebar.notices.history_readers import readers
from noticebar.notices.models import HOLDS_KEY, notices
from tests.support.processes import BIN, clean_environment

Call = Callable[[], object]
# No call concerns these two.
_READER, _WRITER = "c" * 24, "d" * 24
_LESS_BUSY_USER = "e" * 24
_LARGE_PAYLOAD = PAYLOAD | {"body": "x" * 60_000}
_PURGED = scaled(30_000)
_SECONDS_BETWEEN_PROBES = 0.01
#: Two turns of the jobs that plan deliveries and shrink the `-wal` file.
_SECONDS_FOR_A_JOB = 4
_USUAL_MEGABYTES = 6.2


class _Waits(NamedTuple):
    read_ms: float
    write_ms: float
    seconds: float
    #: Of SQLite's `-wal` file.
    most_megabytes: float


class _Calls:
    """Each method prepares a call of some size, and gives it."""

    def __init__(self, store: Store, server: Running) -> None:
        self.store, self.server = store, server

    def batch(self, payload: dict[str, str], size: int) -> Call:
        """It includes the first of the planning, which a short call would be over before."""
        news = sa.exists().where(notices.c.news_at.is_not(None), notices.c.user_id != _WRITER)

        def send() -> None:
            self.ask("POST", "notices", user_ids=USERS[:size], data=payload)
            due = deliveries.c.due_at <= clock.now(), deliveries.c.user_id != _WRITER
            left = sa.select(news | sa.exists().where(*due))
            with self.store.connect() as connection:
                _wait_while(lambda: connection.scalar(left))

        return send

    def ending(self, name: str, key: str, other_key: str, size: int) -> Call:
        if size < len(USERS):
            key = f"{name}-a-tenth"
            self._change(other_key, USERS[-size], USERS[-1], key=key)
        return partial(self._count, size, f"notices/{name}", key=key, all_users=True)

    def export(self, size: int) -> Call:
        def download() -> None:
            # Joining it all in memory would hold up this process's own two clients.
            url = f"{self.server.url}/api/v1/users/{_user_with(size)}"
            with requests.get(url, headers=self.store.bearer, stream=True, timeout=600) as answer:
                answer.raise_for_status()
                deque(answer.iter_content(65_536), maxlen=0)

        return download

    def read_all(self, size: int) -> Call:
        return partial(self._count, size, f"users/{_user_with(size)}/notices/read-all")

    def erasure(self, size: int) -> Call:
        return partial(self.ask, "DELETE", f"users/{_user_with(size)}")

    def purge(self, size: int) -> Call:
        users = USERS[:size] if size == _PURGED else USERS[-size:]
        self._change("key-7", users[0], users[-1], expires_at=clock.now())
        return lambda: requests.post(f"{self.server.url}/purge", timeout=600).raise_for_status()

    def import_(self, size: int) -> Call:
        export = self.store.folder / "export.json"
        import_memory.write_export(export, size, array=False)
        command = [BIN / "noticebar", "import-overleaf", export]
        env = clean_environment(**self.store.settings)
        return partial(subprocess.run, command, env=env, check=True, capture_output=True)

    def ask(self, method: str, path: str, **body: Any) -> requests.Response:
        url, headers = f"{self.server.url}/api/v1/{path}", self.store.bearer
        answer = requests.request(method, url, json=body or None, headers=headers, timeout=600)
        answer.raise_for_status()
        return answer

    def _count(self, size: int, path: str, **body: Any) -> None:
        count = self.ask("POST", path, **body).json()["count"]
        # A few of the store's users have read their notices.
        assert count >= 0.9 * size, f"{path} changed only {count} of {size} notices"

    def _change(self, of_key: str, first_user: str, last_user: str, **values: Any) -> None:
        # With the index's own condition, so that it is used.
        which = HOLDS_KEY, notices.c.key == of_key, notices.c.user_id.between(first_user, last_user)
        with self.store.connect() as connection:
            connection.execute(notices.update().where(*which).values(values))


def measure(store: Store, rounds: int) -> None:
    """One round, since each call uses up its notices."""
    _add_the_less_busy_user(store)
    with store.serve() as server:
        calls, everybody = _Calls(store, server), len(USERS)
        for user in (_READER, _LESS_BUSY_USER):
            calls.ask("POST", "notices", user_id=user, key="one", data=PAYLOAD)
        _during(calls, partial(time.sleep, 0.5))
        for name, size, prepare in [
            ("a batch to {} users", scaled(10_000), partial(calls.batch, PAYLOAD)),
            ("`resolve()` for {}", everybody, partial(calls.ending, "resolve", "key-9", "key-6")),
            ("`retract()` for {}", everybody, partial(calls.ending, "retract", "key-8", "key-5")),
            ("the export of {} notices", everybody, calls.export),
            ("marking {} as read", everybody, calls.read_all),
            ("the erasure of {} notices", everybody, calls.erasure),
            ("the purge of {} notices", _PURGED, calls.purge),
            ("the import of {} notices", scaled(20_000), calls.import_),
            ("a batch of {} of 60 kB", scaled(10_000), partial(calls.batch, _LARGE_PAYLOAD)),
        ]:
            _compare(calls, name.format(f"{size:,}"), size, prepare)


def _compare(calls: _Calls, name: str, size: int, prepare: Callable[[int], Call]) -> None:
    store = calls.store
    before = _megabytes_of_log(store)
    tenth = _during(calls, prepare(size // 10))
    full = _during(calls, prepare(size))
    print_ratio(f"Longest read during {name}", [full.read_ms], [tenth.read_ms], "ms", "at most 2")
    print_ratio(
        f"Longest write during {name}", [full.write_ms], [tenth.write_ms], "ms", "at most 2"
    )
    result = f"{figure(full.seconds)} s"
    if not store.postgres:
        _wait_while(lambda: _megabytes_of_log(store) > _USUAL_MEGABYTES)
        sizes = before, full.most_megabytes, _megabytes_of_log(store)
        result += "; {:.0f}, {:.0f}, {:.0f} MB".format(*sizes)
    print_result(f"Time of {name}; `-wal` before, at most, after", result)


def _during(calls: _Calls, call: Call) -> _Waits:
    store, server = calls.store, calls.server
    _skip_the_logs_backlog(store)
    done, megabytes = threading.Event(), [0.0]

    def longest_ms(method: str, url: str, **options: Any) -> float:
        longest = 0.0
        with requests.Session() as session:
            while not (longest and done.wait(_SECONDS_BETWEEN_PROBES)):
                started = time.perf_counter()
                session.request(method, url, timeout=600, **options).raise_for_status()
                longest = max(longest, time.perf_counter() - started)
                megabytes.append(_megabytes_of_log(store))
        return 1000 * longest

    notice = {"json": {"user_id": _WRITER, "data": PAYLOAD}, "headers": store.bearer}
    with ThreadPoolExecutor() as pool:
        read = pool.submit(longest_ms, "GET", f"{server.overleaf_url}/user/{_READER}")
        write = pool.submit(longest_ms, "POST", f"{server.url}/api/v1/notices", **notice)
        started = time.perf_counter()
        try:
            call()
        finally:
            done.set()
        seconds = time.perf_counter() - started
        return _Waits(read.result(), write.result(), seconds, max(megabytes))


def _wait_while(condition: Call) -> None:
    deadline = time.monotonic() + _SECONDS_FOR_A_JOB
    while condition() and time.monotonic() < deadline:
        time.sleep(0.05)


def _skip_the_logs_backlog(store: Store) -> None:
    last_line = sa.select(sa.func.max(history.c.serial)).scalar_subquery()
    with store.connect() as connection:
        connection.execute(readers.update().values(position=last_line, gaps="[]"))


def _megabytes_of_log(store: Store) -> float:
    return 0 if store.postgres else Path(store.folder, f"{store.name}.db-wal").stat().st_size / 1e6


def _user_with(size: int) -> str:
    return BUSY_USER if size == len(USERS) else _LESS_BUSY_USER


def _add_the_less_busy_user(store: Store) -> None:
    """With a tenth of the busy user's notices."""
    columns = {column.name: column for column in notices.c if column.name != "serial"} | {
        "id": sa.literal("ee").concat(sa.func.substr(notices.c.id, 3)),
        "user_id": sa.literal(_LESS_BUSY_USER),
    }
    theirs = sa.select(*columns.values()).where(
        notices.c.user_id == BUSY_USER, notices.c.version <= len(USERS) // 10
    )
    with store.connect() as connection:
        connection.execute(notices.insert().from_select(list(columns), theirs))
    store.settle()
