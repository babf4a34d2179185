"""How long somebody else waits during a large call, and during the same call at a tenth its size.

One client reads Overleaf's list of one user, and another sends notices to a second, both over
HTTP, for as long as the call lasts. On SQLite a third writes a table of the host's, as the host
would. The server does its background work meanwhile.

The longest of ten times as many waits is longer by chance alone, so the small call is made up to
ten times. A repeat can only lower a ratio, so it is spared once all are within the target, or its
time is up. Each ratio is thus at least what equal work would give.
"""

import json
import sqlite3
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import requests
import sqlalchemy as sa

from benchmarks import import_memory
from benchmarks.host import User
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
#: Which tenth of the work a call does. None is the whole.
Part = int | None
# No call concerns these two.
_READER, _WRITER = "c" * 24, "d" * 24
_LARGE_PAYLOAD = PAYLOAD | {"body": "x" * 60_000}
_BATCH, _PURGED, _IMPORTED = scaled(10_000), scaled(30_000), scaled(20_000)
#: The target is for these. A host's writer waits for a rest, and a small call is too short for one.
_OVER_HTTP, _TARGET = ("read", "write"), 2
_SECONDS_FOR_REPEATS = 8
_SECONDS_BETWEEN_PROBES = 0.01
#: Two turns of the jobs that plan deliveries and shrink the `-wal` file.
_SECONDS_FOR_A_JOB = 4
_USUAL_MEGABYTES = 6.2


class _Waits(NamedTuple):
    #: The longest, by who waited.
    ms: dict[str, float]
    seconds: float
    #: Of SQLite's `-wal` file.
    most_megabytes: float


class _Calls:
    """Each method prepares a call, or a tenth of it, and gives it."""

    def __init__(self, store: Store, server: Running) -> None:
        self.store, self.server = store, server
        self._less_busy: set[str] = set()
        # Those of the large import, and then as many for the small ones.
        self._documents = sorted(
            import_memory.documents(2 * _IMPORTED),
            key=lambda document: json.loads(document)["user_id"]["$oid"],
        )

    def batch(self, payload: dict[str, str], part: Part) -> Call:
        """It includes the first of the planning, which a short call would be over before."""

        def send() -> None:
            self.ask("POST", "notices", user_ids=_share(USERS[:_BATCH], part), data=payload)
            _wait_for_planning(self.store, _SECONDS_FOR_A_JOB)

        return send

    def ending(self, name: str, key: str, other_key: str, part: Part) -> Call:
        users = _share(USERS, part)
        if part is not None:
            key = f"{name}-{part}"
            self._change(other_key, users, key=key)
        return partial(self._count, len(users), f"notices/{name}", key=key, all_users=True)

    def export(self, part: Part) -> Call:
        url = f"{self.server.url}/api/v1/users/{self._busy_user(None if part is None else 0)}"

        def download() -> None:
            # Joining it all in memory would hold up this process's own clients.
            with requests.get(url, headers=self.store.bearer, stream=True, timeout=600) as answer:
                answer.raise_for_status()
                deque(answer.iter_content(65_536), maxlen=0)

        return download

    def read_all(self, part: Part) -> Call:
        path = f"users/{self._busy_user(part)}/notices/read-all"
        return partial(self._count, len(_share(USERS, part)), path)

    def erasure(self, part: Part) -> Call:
        if part is not None:
            # Its notices are then read and logged, as the busy user's are by now.
            self.ask("POST", f"users/{self._busy_user(part)}/notices/read-all")
        return partial(self.ask, "DELETE", f"users/{self._busy_user(part)}")

    def purge(self, part: Part) -> Call:
        users = USERS[:_PURGED] if part is None else _share(USERS[-_PURGED:], part)
        self._change("key-7", users, expires_at=clock.now())
        return lambda: requests.post(f"{self.server.url}/purge", timeout=600).raise_for_status()

    def import_(self, part: Part) -> Call:
        export, documents = self.store.folder / "export.json", self._documents
        chosen = documents[:_IMPORTED] if part is None else _share(documents[_IMPORTED:], part)
        export.write_text("\n".join(chosen))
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

    def _change(self, of_key: str, users: list[str], **values: Any) -> None:
        # With the index's own condition, so that it is used.
        which = HOLDS_KEY, notices.c.key == of_key, notices.c.user_id.between(users[0], users[-1])
        with self.store.connect() as connection:
            connection.execute(notices.update().where(*which).values(values))

    def _busy_user(self, part: Part) -> str:
        """For a tenth, one who has a tenth as many notices."""
        if part is None:
            return BUSY_USER
        if (user_id := f"e{part}" * 12) not in self._less_busy:
            self._less_busy.add(user_id)
            notice_id = self.ask("POST", "notices", user_id=user_id, data=PAYLOAD).json()["id"]
            _copy_notice(self.store, notice_id, f"e{part}", len(USERS) // 10)
        return user_id


def measure(store: Store, rounds: int) -> None:
    """One round, since each call uses up its notices."""
    with store.serve() as server:
        calls, everybody = _Calls(store, server), len(USERS)
        calls.ask("POST", "notices", user_id=_READER, key="one", data=PAYLOAD)
        _during(calls, partial(time.sleep, 0.5))
        for name, size, prepare in [
            ("a batch to {} users", _BATCH, partial(calls.batch, PAYLOAD)),
            ("`resolve()` for {}", everybody, partial(calls.ending, "resolve", "key-9", "key-6")),
            ("`retract()` for {}", everybody, partial(calls.ending, "retract", "key-8", "key-5")),
            ("the export of {} notices", everybody, calls.export),
            ("marking {} as read", everybody, calls.read_all),
            ("the erasure of {} notices", everybody, calls.erasure),
            ("the purge of {} notices", _PURGED, calls.purge),
            ("the import of {} notices", _IMPORTED, calls.import_),
            ("a batch of {} of 60 kB", _BATCH, partial(calls.batch, _LARGE_PAYLOAD)),
        ]:
            _compare(calls, name.format(f"{size:,}"), prepare)


def _compare(calls: _Calls, name: str, prepare: Callable[[Part], Call]) -> None:
    store = calls.store
    before = _megabytes_of_log(store)
    tenth = first = _during(calls, prepare(0)).ms
    full = _during(calls, prepare(None))
    result = f"{figure(full.seconds)} s"
    if not store.postgres:
        _wait_while(lambda: _megabytes_of_log(store) > _USUAL_MEGABYTES, _SECONDS_FOR_A_JOB)
        sizes = before, full.most_megabytes, _megabytes_of_log(store)
        result += "; {:.0f}, {:.0f}, {:.0f} MB".format(*sizes)
    parts, deadline = 1, time.monotonic() + _SECONDS_FOR_REPEATS
    while parts < 10 and any(full.ms[who] > _TARGET * tenth[who] for who in _OVER_HTTP):
        _wait_for_planning(store, deadline - time.monotonic())
        if time.monotonic() >= deadline:
            break
        again = _during(calls, prepare(parts)).ms
        tenth, parts = {who: max(tenth[who], again[who]) for who in tenth}, parts + 1
    for who, ms in full.ms.items():
        target = f"at most {_TARGET}" if who in _OVER_HTTP else ""
        print_ratio(f"Longest {who} during {name}", [ms], [tenth[who]], "ms", target)
    against_one = ", ".join(f"{full.ms[who] / first[who]:.2f}" for who in _OVER_HTTP)
    print_result(f"Small calls against {name}; ratios to the first", f"{parts}; {against_one}")
    print_result(f"Time of {name}; `-wal` before, at most, after", result)


def _during(calls: _Calls, call: Call) -> _Waits:
    store = calls.store
    # What an earlier call has left to the jobs is not this one's.
    _wait_for_planning(store, _SECONDS_FOR_REPEATS)
    _skip_the_logs_backlog(store)
    done, megabytes = threading.Event(), [0.0]

    def longest_ms(probe: Call) -> float:
        longest = 0.0
        while not (longest and done.wait(_SECONDS_BETWEEN_PROBES)):
            started = time.perf_counter()
            probe()
            longest = max(longest, time.perf_counter() - started)
            megabytes.append(_megabytes_of_log(store))
        return 1000 * longest

    with _probes(store, calls.server) as probes, ThreadPoolExecutor() as pool:
        waits = {who: pool.submit(longest_ms, probe) for who, probe in probes.items()}
        started = time.perf_counter()
        try:
            call()
        finally:
            done.set()
        seconds = time.perf_counter() - started
        return _Waits({who: each.result() for who, each in waits.items()}, seconds, max(megabytes))


@contextmanager
def _probes(store: Store, server: Running) -> Iterator[dict[str, Call]]:
    theirs, send = f"{server.overleaf_url}/user/{_READER}", f"{server.url}/api/v1/notices"
    notice = {"json": {"user_id": _WRITER, "data": PAYLOAD}, "headers": store.bearer}
    with requests.Session() as reader, requests.Session() as writer:
        probes: dict[str, Call] = {
            "read": lambda: reader.get(theirs, timeout=600).raise_for_status(),
            "write": lambda: writer.post(send, timeout=600, **notice).raise_for_status(),
        }
        if store.postgres:
            yield probes
            return
        # It waits in SQLite's own busy handler.
        file, insert = store.folder / f"{store.name}.db", "INSERT INTO exports (name) VALUES ('')"
        options = {"timeout": 600, "isolation_level": None, "check_same_thread": False}
        with closing(sqlite3.connect(file, **options)) as host:
            yield probes | {"write of the host's": partial(host.execute, insert)}


def _share(whole: list[str], part: Part) -> list[str]:
    size = len(whole) // 10
    return whole if part is None else whole[part * size :][:size]


def _wait_while(condition: Call, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while condition() and time.monotonic() < deadline:
        time.sleep(0.05)


def _wait_for_planning(store: Store, seconds: float) -> None:
    """Of the notices that a batch has made."""
    news = notices.c.news_at.is_not(None), notices.c.user_id <= USERS[-1]
    due = deliveries.c.due_at <= sa.bindparam("now"), deliveries.c.user_id <= USERS[-1]
    left = sa.select(sa.exists().where(*news) | sa.exists().where(*due))
    with store.connect() as connection:
        _wait_while(lambda: connection.scalar(left, {"now": clock.now()}), seconds)


def _skip_the_logs_backlog(store: Store) -> None:
    last_line = sa.select(sa.func.max(history.c.serial)).scalar_subquery()
    with store.connect() as connection:
        connection.execute(readers.update().values(position=last_line, gaps="[]"))


def _megabytes_of_log(store: Store) -> float:
    return 0 if store.postgres else Path(store.folder, f"{store.name}.db-wal").stat().st_size / 1e6


def _copy_notice(store: Store, notice_id: str, prefix: str, times: int) -> None:
    """Once for each of the host's first users, whose ids make the copies' ids."""
    users = sa.select(User.id).order_by(User.id).limit(times).subquery()
    columns = {column.name: column for column in notices.c if column.name != "serial"} | {
        "id": sa.literal(prefix).concat(sa.func.substr(users.c.id, 3)),
        "version": sa.func.row_number().over(order_by=users.c.id),
        "news_at": sa.null(),
    }
    copies = sa.select(*columns.values()).join_from(notices, users, notices.c.id == notice_id)
    with store.connect() as connection:
        connection.execute(notices.insert().from_select(list(columns), copies))
