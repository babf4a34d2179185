from uuid import UUID

import pytest
from flask import url_for

from noticebar import Actor, erase_user, notify, notify_many, retract
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.db.tables import metadata
from noticebar.notices import inbox, undo
from noticebar.notices.actors import actors
from noticebar.notices.pending_work import apply_leftovers
from noticebar.notices.purge import purge
from noticebar.notices.rendering import latest_events
from noticebar.notices.scheduled_work import send_due
from tests.notices.callers import committed_by_a_caller_that_dies, write
from tests.support.api import problem, wrong_fields
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on


@pytest.fixture
def app(make_app, kinds, clock):
    return make_app(TESTING=False, **kinds)


def follow(*names, user="ada", **options):
    """Each is an event. "Bo 2" is Bo's, and has itself as its payload."""
    for name in names:
        first = name.split()[0]
        actor = Actor(f"id-{first}", first) if first != "-" else None
        outcome = notify(user, "followed", {"n": name}, group_key="g", actor=actor, **options)
    return outcome


def unfollow(name):
    return retract(group_key="g", actor_id=f"id-{name}", user_id="ada")


def seen(person):
    (notice,) = person.notices()
    payloads = [notice.data, *(data for _, data in notice.earlier)]
    names = [actor.name for actor in notice.actors]
    return names, notice.actor_count, notice.count, [each["n"] for each in payloads]


def everything_stored():
    return repr([rows(table) for table in metadata.sorted_tables])


def test_a_notice_has_the_latest_three_different_actors_and_counts_each_once(ada):
    follow("Al", "Bo", "Cy", "Di", "Di 2", "Al 2", "-")

    assert seen(ada)[:3] == (["Al", "Di", "Cy"], 4, 7)


@only_on("sqlite")
@pytest.mark.parametrize(
    ("names", "who"),
    [
        ("-", "Someone"),
        ("Al Al", "Al"),
        ("Bo Al", "Al and Bo"),
        ("Cy Bo Al", "Al, Bo, and Cy"),
        ("Ed Di Cy Grace Ada", "Ada, Grace and 3 others"),
        ("<b>Al</b>", "<b>Al</b>"),
    ],
)
def test_a_kind_says_who(ada, names, who):
    follow(*names.split())

    title = ada.page().select_one("[data-notice-banner] .nb-notice__title")
    assert title.text.strip() == f"{who} followed you"


@only_on("sqlite")
def test_who_is_in_the_readers_language(app, ada):
    follow("Bo", "Al")

    with rendering(runtime(), RenderContext("http://localhost/", locale="de")):
        assert ada.notices()[0].who == "Al und Bo"


def test_an_actor_has_their_latest_name_and_any_kind_of_id(ada):
    for actor in (Actor(9, "Grace"), Actor(UUID(int=1), "Alan"), Actor("9", " Grace Hopper ")):
        notify(ada.id, "followed", group_key="g", actor=actor)

    assert ada.notices()[0].actors == (Actor(9, "Grace Hopper"), Actor(UUID(int=1), "Alan"))


def test_a_duplicate_adds_no_actor_and_force_replaces_them(ada):
    def send(name, **options):
        notify(ada.id, "followed", {"n": name}, key="k", actor=Actor(name, name), **options)

    send("Al"), send("Bo")
    assert seen(ada)[:2] == (["Al"], 1)
    send("Cy", force=True)
    assert (seen(ada)[:2], len(rows(actors))) == ((["Cy"], 1), 1)


def test_nobody_is_told_of_their_own_action(grace):
    sent = notify_many([7, "grace"], "followed", actor=Actor("7", "Ada"))

    assert [outcome.status for outcome in sent] == ["muted", "created"]
    assert [row.user_id for row in rows(actors)] == [grace.id]


def test_retracting_an_actor_takes_out_their_events_and_payloads(ada):
    follow("Al", "Di", "Bo", "Cy", "-", "Al 2", "Bo 2")
    version = ada.notices()[0].version

    assert unfollow("Bo") == 1
    assert seen(ada) == (["Al", "Cy", "Di"], 3, 5, ["Al 2", "-", "Cy"])
    assert ada.notices()[0].version == version
    assert (unfollow("Bo"), unfollow("Al")) == (0, 1)
    follow("Bo 3")
    assert seen(ada) == (["Bo", "Cy", "Di"], 3, 4, ["Bo 3", "-", "Cy"])


@pytest.mark.parametrize("events", [["Al", "Al 2"], ["Bo", *["Al"] * 5]])
def test_with_no_event_or_no_payload_left_the_notice_goes(ada, events):
    follow(*events)

    assert unfollow("Al") == 1
    assert (ada.notices(), ada.unread_count(), rows(actors)) == ([], 0, [])


def test_retracting_reaches_each_unread_notice_and_no_read_one(ada, grace, clock):
    ada.read(follow("Al").id)
    follow("Al", user="grace"), follow("Al")
    clock.advance(days=2)
    follow("Al"), follow("Al", send_at=clock.after(hours=1))

    assert unfollow("Al") == 3
    clock.advance(hours=1)
    send_due()
    assert ([each.state for each in ada.notices()], grace.unread_count()) == (["read"], 1)


def test_retracting_follows_the_callers_transaction(app, ada):
    follow("Al", "Bo")
    for end, left in [(app.db.session.rollback, 2), (app.db.session.commit, 1)]:
        write(app)
        answer = unfollow("Al")
        end()
        assert (answer, answer.status, seen(ada)[1]) == (1, "queued", left)


def test_an_erased_person_leaves_other_peoples_actors(ada, grace):
    follow("Al", "Bo", "Cy", "Di"), follow("Cy", user="grace")

    erase_user("id-Cy")

    assert seen(ada)[:3] == (["Di", "Bo", "Al"], 3, 4)
    assert seen(grace)[:3] == ([], 0, 1)


def test_an_erased_actor_is_nowhere_not_even_in_what_waits(app, ada, clock):
    zed = Actor("id-Zed", "Zed")
    dismissed = notify(ada.id, "followed", actor=zed).id
    inbox.dismiss(ada.id, dismissed, undoable=True)
    notify(ada.id, "followed", actor=zed, send_at=clock.after(seconds=1))
    with committed_by_a_caller_that_dies(app):
        notify(ada.id, "followed", actor=zed)

    erase_user(zed.id)

    assert "Zed" not in everything_stored()
    clock.advance(seconds=1)
    inbox.undo_dismiss(ada.id, dismissed), apply_leftovers(), send_due()
    assert [notice.actor_count for notice in ada.notices()] == [0, 0, 0]


def test_undo_brings_back_the_actors_unless_one_was_retracted(ada):
    notice_id = follow("Al", "Bo").id
    inbox.dismiss(ada.id, notice_id, undoable=True)
    assert inbox.undo_dismiss(ada.id, notice_id)
    assert seen(ada) == (["Bo", "Al"], 2, 2, ["Bo", "Al"])

    inbox.dismiss(ada.id, notice_id, undoable=True)
    unfollow("Al")
    assert not inbox.undo_dismiss(ada.id, notice_id)


@pytest.mark.parametrize("how", ["dismiss", "undoable", "retract", "expire", "read", "erase"])
def test_actors_go_with_the_payload(ada, clock, how):
    expires_at = clock.after(days=1) if how == "expire" else None
    sent = notify(ada.id, "followed", key="k", actor=Actor("id-Zed", "Zed"), expires_at=expires_at)
    {
        "dismiss": lambda: ada.dismiss(sent.id),
        "undoable": lambda: inbox.dismiss(ada.id, sent.id, undoable=True),
        "retract": lambda: retract("k", user_id=ada.id),
        "expire": lambda: clock.advance(days=1),
        "read": lambda: (ada.read(sent.id), clock.advance(days=90)),
        "erase": lambda: erase_user(ada.id),
    }[how]()
    clock.advance(minutes=1)
    undo.erase_lapsed(), purge()

    assert "Zed" not in everything_stored()


@only_on("sqlite")
@pytest.mark.parametrize(
    ("actor", "field"),
    [
        (Actor(None, "Al"), "actor.id:"),
        (Actor("", "Al"), "actor.id:"),
        (Actor(9, " "), "actor.name:"),
        (Actor(9, None), "actor.name:"),
        (Actor(9, "x" * 256), "actor.name:"),
        ("Al", "actor:"),
    ],
)
def test_a_bad_actor_is_invalid_and_is_named(app, actor, field):
    outcome = notify("ada", "followed", actor=actor)

    assert (outcome.status, outcome.reason.split()[0]) == ("invalid", field)


@only_on("sqlite")
@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"group_key": "g", "user_id": "ada"}, "actor_id"),
        ({"actor_id": 9, "user_id": "ada"}, "group_key"),
        ({"group_key": "g", "actor_id": 9}, "user_id"),
        ({"group_key": "g", "actor_id": 9, "all_users": True}, "all_users"),
        ({"group_key": "g", "actor_id": 9, "user_id": "ada", "key": "k"}, "with key"),
        ({"user_id": "ada"}, "key"),
    ],
)
def test_half_a_retraction_is_refused(api, arguments, named):
    answer = retract(**arguments)

    assert answer.status == "invalid"
    assert named in answer.reason
    assert named in problem(api.post("/notices/retract", arguments), 422)


def test_actors_over_http(api):
    for actor in ({"id": 9, "name": "Grace"}, {"id": "al", "name": "Al"}):
        api.send(group_key="g", actor=actor)
    assert api.notices()["items"][0]["actor_count"] == 2

    gone = api.post("/notices/retract", {"group_key": "g", "actor_id": "al", "user_id": "ada"})

    assert gone.json == {"count": 1}
    assert api.notices()["items"][0]["actors"] == [{"id": "9", "name": "Grace"}]
    assert wrong_fields(api.send(actor={"name": "Al"})) == ["actor.id"]


def test_an_actors_export_has_their_name_but_not_whom_they_reached(api, clock):
    follow("Al"), follow("Al", user="grace", send_at=clock.after(hours=1))
    export = api.get("/users/id-Al")

    assert export.json["records"]["as_actor"] == [{"name": "Al", "notices": 2}]
    assert "grace" not in export.text


def test_the_command_takes_an_actor(app, ada):
    arguments = ["noticebar", "notify", "ada", HELLO["title"], "--actor", "9", "Grace"]
    app.test_cli_runner().invoke(args=arguments)

    assert ada.notices()[0].actors == (Actor(9, "Grace"),)


def test_each_of_the_latest_events_is_worded_with_its_own_actor(app, ada):
    def names():
        with rendering(runtime(), RenderContext("http://localhost")):
            return [wording.title.split()[0] for _, wording in latest_events(ada.notices()[0])]

    follow("Al", "Bo", "Cy", "Di", "Ed", "Flo")
    assert names() == ["Flo", "Ed", "Di", "Cy", "Bo"]
    follow("-", "Di"), unfollow("Flo"), erase_user("id-Ed")
    assert names() == ["Di", "Someone", "Someone", "Di"]


def test_a_muted_groups_label_keeps_no_erased_name(app, ada):
    notice_id = notify(ada.id, "followed", group_key="g", actor=Actor("id-Zed", "Zed")).id
    with app.test_request_context():
        url = url_for("noticebar.notices.mute", notice_id=notice_id)
    app.testing = True
    ada.client.post(url)

    erase_user("id-Zed")

    assert "Someone followed you" in everything_stored()
    assert "Zed" not in everything_stored()
