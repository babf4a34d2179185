import time

import pytest

from noticebar import current_locale, mark_read, notify, resolve, retract
from noticebar.broadcasts import store
from noticebar.core.runtime import runtime
from noticebar.live import state
from tests.support.apps import HELLO
from tests.support.databases import only_on
from tests.support.live import publish


def test_a_socket_starts_with_the_whole_state(live_site):
    notify("ada", "message", HELLO)
    publish("New editor")

    resync = live_site.socket("ada").resync

    assert resync.regions == {"banner", "bell", "bar", "dismissals"}
    assert (resync.notices, resync.unread, resync.broadcasts) == (["Hello"], 1, ["New editor"])


def test_a_notice_reaches_every_tab_of_its_user_and_nobody_elses(live_site):
    first, second, graces, visitors = map(live_site.socket, ["ada", "ada", "grace", None])

    notify("ada", "message", {"title": "For Ada"})
    assert first.next().notices == second.next().notices == ["For Ada"]

    publish("For all", audience="everyone")
    assert graces.next().regions == visitors.next().regions == {"bar"}


@only_on("sqlite")
@pytest.mark.parametrize(
    "clear",
    [
        lambda ada, notice: ada.read(notice.id),
        lambda ada, notice: ada.dismiss(notice.id),
        lambda ada, notice: mark_read("ada", key="k"),
        lambda ada, notice: resolve("k", all_users=True),
        lambda ada, notice: retract("k", user_id="ada"),
    ],
    ids=["read", "dismiss", "mark_read", "resolve", "retract"],
)
def test_a_notice_that_is_cleared_leaves_the_tab(live_site, ada, clear):
    notice = notify("ada", "message", HELLO, key="k")
    socket = live_site.socket("ada")

    clear(ada, notice)

    frame = socket.next()
    assert (frame.notices, frame.unread) == ([], 0)


def test_a_notice_whose_transaction_rolls_back_is_never_pushed(app, live_site):
    ada, grace = live_site.socket("ada"), live_site.socket("grace")
    app.db.session.add(app.Record(text="draft"))
    app.db.session.flush()
    notify("ada", "message", {"title": "Never"})
    # A resync proves that the hub has read the feed while the transaction was open.
    assert live_site.socket("ada").resync.notices == []
    app.db.session.rollback()

    notify("grace", "message", HELLO)
    grace.next()
    notify("ada", "message", {"title": "Later"})

    assert ada.next().notices == ["Later"]


@only_on("sqlite")
def test_notices_leave_the_tab_as_they_expire(clock, live_site):
    notify("ada", "message", {"title": "Long"}, expires_at=clock.after(minutes=20))
    socket = live_site.socket("ada")
    notify("ada", "message", {"title": "Short"}, expires_at=clock.after(minutes=10))
    assert socket.next().unread == 2

    clock.advance(minutes=10)
    assert socket.next().notices == ["Long"]
    clock.advance(minutes=10)
    assert socket.next().notices == []


@only_on("sqlite")
def test_a_broadcast_comes_changes_and_goes_with_the_clock(clock, live_site):
    window = {"work_starts_at": clock.after(minutes=20), "work_ends_at": clock.after(minutes=30)}
    publish("Upgrade", level="maintenance", starts_at=clock.after(minutes=10), **window)
    socket = live_site.socket("ada")
    assert socket.resync.broadcasts == []

    clock.advance(minutes=10)
    assert "in 10 minutes" in socket.next().html.text
    clock.advance(minutes=10)
    assert "in progress" in socket.next().html.text.lower()
    clock.advance(minutes=10)
    assert socket.next().broadcasts == []


@only_on("sqlite")
def test_a_broadcast_reaches_only_its_audience(live_site):
    sockets = [live_site.socket(user) for user in ("admin", "ada", None)]

    for audience in ("admins", "users", "everyone"):
        last = publish(audience, audience=audience)

    seen = [
        {
            title
            for frame in socket.until(lambda frame: "everyone" in frame.broadcasts)
            for title in frame.broadcasts
        }
        for socket in sockets
    ]
    assert seen == [{"admins", "users", "everyone"}, {"users", "everyone"}, {"everyone"}]
    store.end(last.id)
    assert sockets[-1].next().broadcasts == []


@only_on("sqlite")
def test_a_change_is_rendered_once_however_many_tabs_get_it(live_site, monkeypatch):
    sockets = [live_site.socket(user) for user in ("ada", "ada", "ada", "grace")]
    rendered, encode = [], state.change_message
    monkeypatch.setattr(state, "change_message", lambda it: rendered.append(it) or encode(it))

    publish("News")
    assert [socket.next().broadcasts for socket in sockets] == [["News"]] * 4
    notify("ada", "message", HELLO)
    assert [socket.next().unread for socket in sockets[:3]] == [1] * 3

    assert len(rendered) == 2


def test_a_burst_is_coalesced_and_ends_on_the_exact_count(live_site):
    socket = live_site.socket("ada")
    began = time.monotonic()

    for _ in range(100):
        notify("ada", "message", HELLO, group_key="burst")

    frames = socket.until(lambda frame: frame.html.select("[data-count='100']"))
    assert len(frames) <= 1 + 5 * (time.monotonic() - began)


@only_on("sqlite")
def test_a_push_holds_nothing_of_one_session(live_site):
    socket = live_site.socket("ada")

    notify("ada", "message", HELLO)

    assert "csrf" not in socket.next().message["html"] + socket.resync.message["html"]


@only_on("sqlite")
def test_a_state_that_cannot_be_rendered_costs_only_its_own_tabs(live_site, monkeypatch):
    ada, grace = live_site.socket("ada"), live_site.socket("grace")
    render = state.own_regions
    monkeypatch.setattr(state, "own_regions", lambda who: 1 / 0 if who.id == "ada" else render(who))

    notify("ada", "message", HELLO)
    notify("grace", "message", HELLO)

    assert ada.close_code() == 1011
    assert grace.next().unread == 1
    assert runtime().counts["live_failures", "rendering"] == 1


@only_on("sqlite")
def test_a_bar_that_fails_in_one_language_is_still_sent_in_the_others(live_site, monkeypatch):
    german = live_site.socket("ada", query="?locale=de")
    french = live_site.socket("ada", query="?locale=fr")
    render = state.bar_regions
    monkeypatch.setattr(
        state, "bar_regions", lambda lineup: 1 / 0 if current_locale() == "de" else render(lineup)
    )

    publish("News")

    assert german.close_code() == 1011
    assert french.next().broadcasts == ["News"]
