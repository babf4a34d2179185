"""The faults. Each strikes, mends what an operator would have to, and counts what felt it."""

import random
import sqlite3
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import timedelta
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa

from noticebar import notify_many
from noticebar.core import clock
from noticebar.db import feed
from noticebar.notices.models import NoticeRow
from noticebar.outbox.status import channel_status
from noticebar.preferences import addresses
from tests.chaos.chat_service import CHANNEL
from tests.chaos.crew import PATIENCE
from tests.chaos.ledger import CHATTER, CROWD, READERS, STUCK, ChatOutage, Event, Refusal
from tests.chaos.people import race_a_sign_out
from tests.chaos.result import alarms, mailed
from tests.support.processes import program

# A listener that hears nothing for a while tests its connection. A pool's test is never left last.
_LISTENERS = sa.text(
    "SELECT pid FROM pg_stat_activity WHERE query LIKE 'LISTEN %' "
    "OR query = 'SELECT 1' AND state_change < now() - interval '1 second'"
)

# The first has words that only the pattern can judge.
_REFUSALS = [
    "DATA 550 Your plan has lapsed",
    "RCPT 554 5.7.1 Relay access denied",
    "DATA 550 5.4.5 Daily user sending limit exceeded",
    "DATA 554 Message rejected: Email address is not verified",
]
_SECONDS_TO_RAISE_THE_ALARM = 60
_SECONDS_TO_MAIL = 60
_STUCK_SENDS = 40
_CHATTERS = 20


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
    with closing(sqlite3.connect(file, timeout=0)) as holder, run.rush():
        with run.blow():
            # SQLite's own waits grow so long that busy writers would keep it out.
            run.wait(partial(_takes_the_lock, holder), "SQLite's lock")
        enough = run.dice.randint(1, 10)
        run.wait(lambda: run.requests_refused() >= enough, "some 503s")
    return run.requests_refused()


def _takes_the_lock(connection):
    with suppress(sqlite3.OperationalError):
        connection.execute("BEGIN IMMEDIATE")
    return connection.in_transaction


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
        return _mail(run).trouble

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


def refuse_the_account(run):
    installation, refusals = run.installation, run.ledger.refusals
    refuse, refused = installation.maildir / "refuse", installation.maildir / "refused"
    answer = _REFUSALS[len(refusals) % len(_REFUSALS)]

    def has_alarm():
        with installation.database.read() as connection:
            return alarms(connection)

    run.wait(lambda: not _mail(run).trouble and not has_alarm(), "mail to flow")
    refused.write_text("")
    with run.rush():
        with run.blow():
            refuse.write_text(answer)
        has_paused = run.comes_true(lambda: _mail(run).paused, _SECONDS_TO_RAISE_THE_ALARM)
    has_told_admins = run.comes_true(has_alarm, _SECONDS_TO_RAISE_THE_ALARM)
    refusals.append(Refusal(answer, has_paused, has_told_admins))
    refuse.unlink()
    return len(refused.read_text().splitlines())


def _mail(run):
    with run.installation.database.read() as connection:
        return channel_status(connection, "email")


def break_a_channel(trouble, run):
    chat, database = run.installation.chat, run.installation.database
    # New users each time, since ten messages an hour is all that one gets.
    users = [f"{CHATTER}{len(run.blows)}-{each}" for each in range(_CHATTERS)]
    with database.write() as connection:
        for user_id in users:
            addresses.change(connection, user_id, {CHANNEL: user_id})
    by_mail = Event(f"beside-chat-{len(run.blows)}", run.dice.choice(READERS))

    def is_mailed():
        run.rests(0.2)
        with database.read() as connection:
            return run.ledger.acknowledged[by_mail] in mailed(connection, by_mail.user_id)

    with ExitStack() as outage:
        with run.rush():
            with run.blow():
                outage.enter_context(chat.broken(trouble))
            for user_id in users:
                run.traffic.send(Event(f"for-{user_id}", user_id))
        run.wait(lambda: chat.spoilt, "a message to meet the trouble")
        run.traffic.send(by_mail)
        run.ledger.chat_outages.append(
            ChatOutage(trouble, run.comes_true(is_mailed, _SECONDS_TO_MAIL))
        )
    return len(chat.spoilt)


def sign_out_during_handshakes(run):
    with run.rush(), run.blow():
        return sum(race_a_sign_out(run) for _ in range(3))


def expire_a_mass(run):
    """They are the crowd's, so the purge wants the same locks as the traffic."""
    database, expiring = run.installation.database, NoticeRow.expires_at.is_not(None)
    # Stored as expiring tomorrow and then brought forward, since storing takes an unknown time.
    tomorrow = clock.now() + timedelta(days=1)
    # One of full size is enough, and each takes a minute of the long form.
    for _ in range(0, run.mass // 10 if run.ledger.expired else run.mass, len(CROWD)):
        notify_many(CROWD, "message", {"title": "Expiring"}, expires_at=tomorrow)
        run.rests(0.02)
    with database.write() as connection:
        feed.lock_users(connection, CROWD)
        soon = sa.update(NoticeRow).where(expiring).values(expires_at=clock.now())
        count = connection.execute(soon).rowcount

    def left():
        run.rests(0.2)
        with database.read() as connection:
            return connection.scalar(sa.select(sa.func.count()).where(expiring))

    # The purge takes its time to come, so traffic only trickles until it has begun.
    run.wait(lambda: left() < count, "the purge to begin")
    with run.rush():
        with run.blow():
            pass
        run.comes_true(lambda: not left(), PATIENCE)
    run.ledger.expired += count
    return count - left()


def lock_a_users_row(run):
    database = run.installation.database
    events = [Event(f"stuck-{len(run.blows)}-{each}", STUCK) for each in range(_STUCK_SENDS)]
    with ThreadPoolExecutor(_STUCK_SENDS) as pool, database.write() as holder:
        with run.rush(), run.blow():
            feed.lock_users(holder, [STUCK])
        sends = [pool.submit(run.traffic.send, event) for event in events]
        run.wait(lambda: run.requests_refused() >= _STUCK_SENDS, "that user's sends to time out")
    for send in sends:
        send.result()
    return run.requests_refused()


class Fault(NamedTuple):
    strike: Callable
    #: What `strike` counts.
    felt_by: str
    only_on: str | None = None
    #: Nodes and database stay up, so the steady user must be answered throughout.
    spares_others: bool = False
    #: It lasts until the test has seen what it waits for.
    is_kept_up: bool = False


_KEPT_UP = {"spares_others": True, "is_kept_up": True}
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
    "cut the listeners": Fault(cut_the_listeners, "listeners cut", "postgres", spares_others=True),
    "lock SQLite": Fault(lock_sqlite, "requests refused", "sqlite"),
    "limit file size": Fault(limit_file_size, "requests refused"),
    "kill the mail server": Fault(kill_the_mail_server, "transfers cut off", spares_others=True),
    "refuse the account": Fault(refuse_the_account, "mails refused", **_KEPT_UP),
    "hang a channel": Fault(partial(break_a_channel, "hang"), "sends left hanging", **_KEPT_UP),
    "fail a channel": Fault(partial(break_a_channel, "fail"), "sends failed", **_KEPT_UP),
    "sign out during handshakes": Fault(
        sign_out_during_handshakes, "sockets of ended sessions", **_KEPT_UP
    ),
    "expire a mass": Fault(expire_a_mass, "notices purged", **_KEPT_UP),
    "lock a user's row": Fault(lock_a_users_row, "requests refused", "postgres", **_KEPT_UP),
}


def faults_on(database):
    return [name for name, fault in FAULTS.items() if fault.only_on in (None, database)]


def schedule(database, count, seed):
    """Rounds of every kind, each round in an order of its own."""
    dice, kinds, names = random.Random(f"faults {seed}"), faults_on(database), []
    while len(names) < count:
        names += dice.sample(kinds, len(kinds))
    return names[:count]
