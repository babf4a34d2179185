"""The delivery invariant: a notice follows the caller's transaction, and never harms it."""

import sqlite3

import pytest
import sqlalchemy as sa

from noticebar import erase_user, mark_read, notify, resolve, retract
from noticebar.core.runtime import runtime
from noticebar.notices.pending_work import apply_leftovers
from tests.support.apps import HELLO, Person, rows
from tests.support.databases import only_on
from tests.support.host import close_host, create_host


def add_object(app):
    app.db.session.add(app.Record(text="work"))


def flush_object(app):
    add_object(app)
    app.db.session.flush()


def insert_with_core(app):
    app.db.session.execute(sa.insert(app.Record.__table__).values(text="work"))


def insert_with_text(app):
    app.db.session.execute(sa.text("INSERT INTO record (text) VALUES ('work')"))


def begin_explicitly(app):
    app.db.session.begin()


WAYS_TO_WORK = [add_object, flush_object, insert_with_core, insert_with_text, begin_explicitly]


def records(app):
    return [row.text for row in rows(app.Record.__table__)]


def test_a_notice_sent_with_open_work_exists_only_once_that_commits(app, ada):
    for sent, work in enumerate(WAYS_TO_WORK):
        work(app)
        assert notify(ada.id, "message", HELLO).status == "queued", work
        assert len(ada.unread()) == sent

        app.db.session.commit()
        assert len(ada.unread()) == sent + 1


def test_a_rollback_takes_the_notice_with_it(app, ada):
    for work in WAYS_TO_WORK:
        work(app)
        notify(ada.id, "message", HELLO)
        app.db.session.rollback()

    apply_leftovers()
    assert (ada.unread(), records(app)) == ([], [])


def test_a_changed_or_deleted_object_is_open_work_too(app, ada):
    record = app.Record(text="old")
    app.db.session.add(record)
    app.db.session.commit()

    record.text = "new"
    assert notify(ada.id, "message", HELLO).status == "queued"
    app.db.session.rollback()
    app.db.session.delete(record)
    assert notify(ada.id, "message", HELLO).status == "queued"


def test_after_a_commit_and_a_mere_read_it_is_stored_at_once(app, ada):
    record = app.Record(text="work")
    app.db.session.add(record)
    app.db.session.commit()

    assert notify(ada.id, "message", {"title": record.id}).status == "created"
    app.db.session.remove()
    assert len(ada.unread()) == 1


def test_a_duplicate_does_not_cost_the_caller_its_record(app, ada):
    notify(ada.id, "message", HELLO, dedupe_key="once")
    flush_object(app)
    notify(ada.id, "message", HELLO, dedupe_key="once")
    app.db.session.commit()

    assert (records(app), len(ada.unread())) == (["work"], 1)


def test_rolling_back_a_savepoint_drops_only_the_notice_sent_in_it(app, ada):
    flush_object(app)
    with app.db.session.begin_nested():
        notify(ada.id, "message", {"title": "kept"})
    savepoint = app.db.session.begin_nested()
    notify(ada.id, "message", {"title": "dropped"})
    savepoint.rollback()
    assert ada.unread() == []
    app.db.session.commit()

    assert [notice.data["title"] for notice in ada.unread()] == ["kept"]


def test_queued_calls_apply_in_order_and_foresee_their_count(app, ada, grace):
    notify(grace.id, "message", HELLO, key="k")
    add_object(app)
    retracted = retract("k", all_users=True)
    notify(ada.id, "message", HELLO, key="k")
    mark_read(ada.id, key="k")
    app.db.session.commit()

    assert (retracted, retracted.status) == (1, "queued")
    assert ([notice.state for notice in ada.notices()], grace.notices()) == (["read"], [])


def test_a_queued_notice_keeps_its_payload_and_expiry(app, ada, clock):
    data = {"title": "Zoë\x00", "z": 10**30, "a": [0.1, None]}
    add_object(app)
    notify(ada.id, "message", data, expires_at=clock.after(days=1, microseconds=7))
    app.db.session.commit()

    (notice,) = ada.unread()
    assert list(notice.data.items()) == list(data.items())
    assert notice.expires_at == clock.after(days=1, microseconds=7)


def test_it_does_not_flush_the_callers_objects(app, ada):
    record = app.Record(text="work")
    app.db.session.add(record)
    notify(ada.id, "message", HELLO)

    assert record.id is None


def test_it_works_from_a_hosts_own_after_commit_listener(app, ada):
    sa.event.listen(app.db.session(), "after_commit", lambda _: notify(ada.id, "message", HELLO))
    flush_object(app)
    app.db.session.commit()

    assert len(ada.unread()) == 1


@only_on("postgres")
def test_a_slow_caller_does_not_hold_up_the_users_clicks(app, ada):
    first = notify(ada.id, "message", HELLO, group_key="g")
    flush_object(app)
    notify(ada.id, "message", HELLO, group_key="g")

    assert ada.read(first.id)


@only_on("postgres")
def test_the_callers_own_lock_timeout_is_left_as_it_was(app, ada):
    flush_object(app)
    app.db.session.execute(sa.text("SET LOCAL lock_timeout = '77s'"))
    notify(ada.id, "message", HELLO)

    assert app.db.session.scalar(sa.text("SHOW lock_timeout")) == "77s"


@pytest.mark.parametrize("table", ["noticebar_notices", "noticebar_queue", "noticebar_feed"])
def test_with_a_table_dropped_it_fails_and_the_callers_work_commits(app, ada, table, caplog):
    with runtime().database.write() as connection:
        connection.exec_driver_sql(f"DROP TABLE {table}")

    flush_object(app)
    outcomes = [
        notify(ada.id, "message", HELLO),
        resolve("k", user_id=ada.id),
        retract("k", all_users=True),
        erase_user(ada.id),
    ]
    flush_object(app)
    app.db.session.commit()

    assert {outcome.status for outcome in outcomes} == {"failed"}
    assert records(app) == ["work", "work"]
    assert table in outcomes[0].reason
    assert table in caplog.text
    assert runtime().counts["outcomes", "failed"] == 4


@only_on("sqlite")
def test_a_full_disk_fails_the_call_and_leaves_the_callers_work(app, ada):
    flush_object(app)
    pages = app.db.session.scalar(sa.text("PRAGMA page_count"))
    app.db.session.execute(sa.text(f"PRAGMA max_page_count = {pages + 1}"))

    outcome = notify(ada.id, "message", {"title": "x" * 60_000})

    assert (outcome.status, "full" in outcome.reason) == ("failed", True)
    app.db.session.commit()
    assert (records(app), ada.unread()) == (["work"], [])


@only_on("sqlite")
def test_when_sqlite_aborts_the_transaction_the_commit_raises(app, ada):
    # As it may after an I/O error, or when the disk is full.
    abort = "BEFORE INSERT ON noticebar_queue BEGIN SELECT RAISE(ROLLBACK, 'I/O error'); END"
    with runtime().database.write() as connection:
        connection.exec_driver_sql(f"CREATE TRIGGER aborts {abort}")
    flush_object(app)

    assert notify(ada.id, "message", HELLO).status == "failed"
    add_object(app)
    with pytest.raises(sa.exc.PendingRollbackError):
        app.db.session.commit()
    assert records(app) == []


@only_on("postgres")
@pytest.mark.parametrize("fault", ["SELECT 1 / 0", "SELECT pg_terminate_backend(pg_backend_pid())"])
def test_when_postgres_has_aborted_the_transaction_the_commit_raises(app, ada, fault):
    flush_object(app)
    with pytest.raises(sa.exc.DBAPIError):
        app.db.session.execute(sa.text(fault))

    assert notify(ada.id, "message", HELLO).status == "failed"
    with pytest.raises(sa.exc.PendingRollbackError):
        app.db.session.commit()


@only_on("sqlite")
@pytest.mark.parametrize("begin", ["BEGIN", "BEGIN IMMEDIATE"])
def test_a_host_that_begins_even_to_read_loses_neither_notice_nor_write(app, ada, begin):
    sa.event.listen(app.db.engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    app.db.session.scalars(sa.select(app.Record)).all()
    notify(ada.id, "message", HELLO)
    app.db.session.remove()
    assert len(ada.unread()) == 1

    app.db.session.scalars(sa.select(app.Record)).all()
    notify(ada.id, "message", HELLO)
    insert_with_text(app)
    app.db.session.commit()
    insert_with_text(app)
    notify(ada.id, "message", HELLO)
    app.db.session.rollback()
    assert (records(app), len(ada.unread())) == (["work"], 2)


@only_on("sqlite")
@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_it_works_in_the_middle_of_a_result_and_so_does_the_next_write(app, ada, journal):
    close_host(app)
    app.db.session.execute(sa.text(f"PRAGMA journal_mode={journal}")).all()
    app.db.session.add_all(app.Record(text="old") for _ in range(4))
    app.db.session.commit()

    statuses = []
    for (record_id,) in app.db.session.execute(sa.text("SELECT id FROM record")):
        statuses.append(notify(ada.id, "message", HELLO).status)
        app.db.session.execute(sa.update(app.Record).filter_by(id=record_id).values(text="told"))
    app.db.session.commit()

    assert statuses == ["created", "queued", "queued", "queued"]
    assert (records(app), len(ada.unread())) == (["told"] * 4, 4)


def test_a_host_that_runs_in_autocommit_keeps_its_work_and_its_notice(make_app):
    app = make_app(SQLALCHEMY_ENGINE_OPTIONS={"isolation_level": "AUTOCOMMIT"})
    add_object(app)
    assert notify("ada", "message", HELLO).status == "queued"
    app.db.session.commit()

    assert (records(app), len(Person(app, "ada").unread())) == (["work"], 1)


def test_a_hosts_in_memory_database_works_and_keeps_its_open_transaction():
    app = create_host("sqlite://", TESTING=True)
    with app.app_context():
        ada = Person(app, "ada")
        assert notify(ada.id, "message", HELLO).status == "created"
        flush_object(app)
        notify(ada.id, "message", HELLO)
        assert len(ada.unread()) == 1
        app.db.session.commit()
        flush_object(app)
        notify(ada.id, "message", HELLO)
        ada.unread()
        app.db.session.rollback()

        assert (records(app), len(ada.unread())) == (["work"], 2)
    close_host(app)


@only_on("sqlite")
def test_acknowledged_means_synced_to_disk(app):
    with runtime().database.read() as connection:
        assert isinstance(connection.connection.dbapi_connection, sqlite3.Connection)
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2
