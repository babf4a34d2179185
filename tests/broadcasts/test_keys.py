from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from noticebar.broadcasts import store
from noticebar.broadcasts.calls import broadcast, end_broadcast
from noticebar.notices import pending
from noticebar.testing import run_background_work
from tests.support.broadcasts import dismiss_first, titles_in_bar
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.host import create_host


def titles():
    return [each.title for each in store.page().broadcasts]


def open_work(app):
    app.db.session.add(app.Record(text="deployed"))
    app.db.session.flush()


def test_a_second_call_changes_only_the_fields_given(app):
    first = broadcast("Upgrade", "Tonight", key="db", tags={"org:acme"}, level="warning")
    same = broadcast("Upgrade", "Tonight", key="db", starts_at=None)
    second = broadcast("Longer upgrade", key="db", paths=["/projects/*"])

    saved = store.get(first.id)
    assert [each.status for each in (first, same, second)] == ["created", "duplicate", "replaced"]
    assert (saved.title, saved.message, saved.level) == ("Longer upgrade", "Tonight", "warning")
    assert (saved.tags, saved.paths, saved.version) == (["org:acme"], ["/projects/*"], 2)
    assert store.get(broadcast("Upgrade", "", key="db").id).message == ""


def test_a_second_call_keeps_the_dismissals_unless_it_says_otherwise(ada, clock):
    def deploy(**more):
        window = {"work_starts_at": clock.after(hours=1), "work_ends_at": clock.after(hours=2)}
        broadcast("Upgrade", key="db", **window, **more)

    deploy()
    dismiss_first(ada.client)
    clock.advance(minutes=5)

    deploy()
    assert titles_in_bar(ada.client) == []
    deploy(show_again=True)
    assert titles_in_bar(ada.client) == ["Upgrade"]


@pytest.mark.parametrize("how", ["by call", "by time"])
def test_a_second_call_never_revives_one_that_has_ended(app, clock, how):
    made = broadcast("Upgrade", key="db", ends_at=clock.after(hours=1))
    end_broadcast("db") if how == "by call" else clock.advance(hours=2)

    for fields in ({"ends_at": None}, {"ends_at": clock.after(days=1)}, {"draft": True}):
        broadcast("Reworded", key="db", show_again=True, **fields)

    saved = store.get(made.id)
    assert (saved.state, saved.title) == ("ended", "Reworded")


def test_ending_counts_what_it_took_down(ada):
    broadcast("Upgrade", key=7)

    assert [end_broadcast(key) for key in ("7", 7, "unknown")] == [1, 0, 0]
    assert titles_in_bar(ada.client) == []


def test_calls_wait_for_the_callers_commit_and_keep_their_order(app):
    open_work(app)
    assert broadcast("Rolled back").status == "queued"
    app.db.session.rollback()

    open_work(app)
    broadcast("First", key="db")
    broadcast("Second", key="db")
    assert end_broadcast("db").status == "queued"
    assert titles() == []
    app.db.session.commit()

    assert [(each.title, each.state) for each in store.page().broadcasts] == [("Second", "ended")]


def test_background_work_applies_a_call_whose_process_died_after_the_commit(app, monkeypatch):
    open_work(app)
    broadcast("Upgrade")
    with monkeypatch.context() as dead:
        dead.setattr(pending, "apply_in_turn", lambda command_id: None)
        app.db.session.commit()
    assert titles() == []

    run_background_work(app)

    assert titles() == ["Upgrade"]


def test_a_queued_call_that_turns_out_invalid_holds_up_no_other(app, clock, caplog):
    open_work(app)
    broadcast("Half a window", key="db", work_starts_at=clock.after(hours=1))
    broadcast("Next")
    app.db.session.commit()

    assert titles() == ["Next"]
    assert "work_ends_at is needed" in caplog.text


@only_on("sqlite")
@pytest.mark.parametrize("fields", [{"tags": []}, {"paths": ["billing"]}, {"colour": "red"}])
def test_a_mistake_is_invalid_and_raises_only_in_tests(app, fields):
    (name,) = fields
    with pytest.raises(ValueError, match=name):
        broadcast("Offer", **fields)

    app.testing = False
    outcome = broadcast("Offer", **fields)

    assert (outcome.status, name in outcome.reason, titles()) == ("invalid", True, [])
    assert end_broadcast(None).status == "invalid"


def test_a_missing_table_fails_the_call_and_not_its_caller(app):
    with app.extensions["noticebar"].database.write() as connection:
        connection.exec_driver_sql("DROP TABLE noticebar_broadcasts")

    assert broadcast("Upgrade").status == end_broadcast("db").status == "failed"


@only_on("sqlite")
def test_nothing_is_published_while_noticebar_is_off(make_app):
    make_app(NOTICEBAR_ENABLED=False)

    assert (broadcast("Upgrade").status, titles()) == ("disabled", [])


def _deploy(database_url, start):
    with create_host(database_url).app_context():
        start.wait()
        return [broadcast("Upgrade", key=number).status for number in range(10)]


def test_racing_scripts_make_one_broadcast_for_a_key(app, database_url):
    context = get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(2, context) as pool:
        one, other = pool.map(_deploy, [database_url] * 2, [manager.Barrier(2)] * 2)

    assert [sorted(pair) for pair in zip(one, other, strict=True)] == [
        ["created", "duplicate"]
    ] * 10


@only_on("sqlite")
def test_the_manuals_example(app):
    (example,) = code_blocks("docs/broadcasts.md", "python")

    exec(example, {})

    (made,) = store.page().broadcasts
    assert (made.state, made.tags, list(made.translations)) == ("ended", ["org:acme"], ["de"])
    assert made.title == "Maintenance tonight, until 23:00"
