"""The faults. Each strikes, mends what an operator would have to, and counts what felt it."""

import random
import sqlite3
import subprocess
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa

from noticebar.db.dialects import CHANNEL
from noticebar.db.sqlite_connection import PatientConnection
from noticebar.outbox import health
from tests.chaos.crew import PATIENCE
from tests.support.processes import program

# A listener that hears nothing for a while tests its connection. A pool's test is never left last.
_LISTENERS = sa.text(
    f"SELECT pid FROM pg_stat_activity WHERE query = 'LISTEN {CHANNEL}' "
    "OR query = 'SELECT 1' AND state_change < now() - interval '1 second'"
)


def kill_a_worker(run):
    node = run.dice.choice(run.installation.nodes)
    with run.rush():
        worker = max(run.installation.workers_of(node), key=partial(_clients, node))
        with run.blow():
            worker.kill()
    return run.requests_cut_off()


def _clients(node, worker):
    return sum(each.laddr.port == node.server.port for each in worker.net_connections("tcp4"))


def kill_a_node(run):
    node = run.dice.choice(run.installation.nodes)
    with run.rush(), run.blow():
        node.server.kill()
    node.server.start()
    return run.requests_cut_off()


def kill_the_host(ending, run):
    run.wait(lambda: run.host.order() != "unknown", "the host to take an order")
    with run.rush(), run.blow():
        return int(run.host.kill_during_an_order(ending))


def crash_postgres(run):
    postgres = run.installation.postgres
    with run.rush():
        with run.blow():
            postgres.stop("immediate")
        run.wait(run.requests_refused, "a 503")
    postgres.start()
    return run.requests_refused()


def cut_the_listeners(run):
    def listeners():
        with run.installation.database.read() as connection:
            return set(connection.scalars(_LISTENERS))

    run.wait(listeners, "a node to listen")
    with run.rush(), run.installation.database.read() as connection:
        before = listeners()
        with run.blow():
            cut = sum(connection.scalar(sa.func.pg_terminate_backend(pid)) for pid in before)
    run.wait(lambda: len(listeners() - before) >= cut, "the nodes to listen again")
    return cut


def lock_sqlite(run):
    file = run.installation.sqlite_file
    with closing(sqlite3.connect(file, PATIENCE, factory=PatientConnection)) as holder, run.rush():
        with run.blow():
            holder.cursor().execute("BEGIN IMMEDIATE")
        enough = run.dice.randint(1, 10)
        run.wait(lambda: run.requests_refused() >= enough, "some 503s")
    return run.requests_refused()


def limit_file_size(run):
    """Writes past the limit fail, even inside a file that is already longer."""
    installation = run.installation
    with run.rush():
        if installation.postgres:
            # The postmaster is spared, so it recovers once a write to the log has failed.
            writers, user = installation.postgres_children(), installation.postgres.user
        else:
            writers, user = installation.workers_of(installation.nodes[0]), None
        with run.blow():
            _set_file_size_limit(writers, user, run.dice.randrange(100_000, 1_000_000))
        run.wait(run.requests_refused, "a 503")
    _set_file_size_limit(writers, user, "unlimited")
    return run.requests_refused()


def _set_file_size_limit(processes, user, limit):
    for process in processes:
        if process.is_running():
            command = [program("prlimit"), f"--pid={process.pid}", f"--fsize={limit}:"]
            done = subprocess.run(command, user=user, capture_output=True, text=True)
            assert done.returncode == 0 or not process.is_running(), done.stderr


def kill_the_mail_server(run):
    installation = run.installation
    hold, holding = installation.maildir / "hold", installation.maildir / "holding"

    def outbox_knows():
        with installation.database.read() as connection:
            return health.read(connection, "email").trouble

    run.wait(lambda: not outbox_knows(), "mail to flow")
    hold.write_text(run.dice.choice(["keep", "lose"]))
    with run.rush():
        run.wait(holding.exists, "a mail to be on its way")
        with run.blow():
            installation.mail_server.kill()
    hold.unlink()
    holding.unlink()
    run.wait(outbox_knows, "the outbox to miss the mail server")
    installation.mail_server.start()
    return 1


class Fault(NamedTuple):
    strike: Callable
    #: What `strike` counts.
    felt_by: str
    only_on: str | None = None


FAULTS = {
    "kill a worker": Fault(kill_a_worker, "requests cut off"),
    "kill a node": Fault(kill_a_node, "requests cut off"),
    "kill the host before its commit": Fault(
        partial(kill_the_host, "stall-before-commit"), "orders cut off"
    ),
    "kill the host after its commit": Fault(
        partial(kill_the_host, "stall-after-commit"), "orders cut off"
    ),
    "crash PostgreSQL": Fault(crash_postgres, "requests refused", "postgres"),
    "cut the listeners": Fault(cut_the_listeners, "listeners cut", "postgres"),
    "lock SQLite": Fault(lock_sqlite, "requests refused", "sqlite"),
    "limit file size": Fault(limit_file_size, "requests refused"),
    "kill the mail server": Fault(kill_the_mail_server, "transfers cut off"),
}


def faults_on(database):
    return [name for name, fault in FAULTS.items() if fault.only_on in (None, database)]


def schedule(database, count, seed):
    """Rounds of every kind, each round in an order of its own."""
    dice, kinds, names = random.Random(f"faults {seed}"), faults_on(database), []
    while len(names) < count:
        names += dice.sample(kinds, len(kinds))
    return names[:count]
