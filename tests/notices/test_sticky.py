import pytest
from flask import url_for

from noticebar import mark_read, notify, resolve, retract
from noticebar.notices import inbox
from noticebar.notices.scheduled_work import send_due
from noticebar.preferences import muting
from tests.support.api import problem
from tests.support.apps import HELLO, Person
from tests.support.mail import prefer, work_after
from tests.support.overleaf import MIRA, as_lines, document, run_import


@pytest.fixture
def app(make_app, kinds, clock):
    return make_app(TESTING=False, **kinds)


@pytest.fixture
def terms(ada):
    notify(ada.id, "terms", key="terms")
    return ada.notices()[0]


def test_it_leads_the_banner(ada, terms):
    for _ in range(3):
        notify(ada.id, "message", {"title": "Broken", "level": "error"})

    first = ada.page().select_one("[data-notice-banner] .nb-notice__title")
    assert (first.text.strip().splitlines()[0], terms.sticky) == ("Accept the new terms", True)


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}])
def test_no_request_from_a_page_ends_it(app, ada, terms, headers):
    # Or the checks for forgery would refuse every request.
    app.testing, headers = True, headers | {"Ping-From": "http://localhost/"}
    tried = set()
    for rule in app.url_map.iter_rules():
        if rule.arguments == {"notice_id"} and rule.endpoint.startswith("noticebar."):
            with app.test_request_context():
                path = url_for(rule.endpoint, notice_id=terms.id, seen=terms.version)
            for method in rule.methods & {"GET", "POST"}:
                form = {"until": "hour", "seen": terms.version}
                answer = ada.client.open(path, method=method, data=form, headers=headers)
                assert answer.status_code < 400 or answer.status_code == 409, path
            tried.add(rule.rule.rsplit("/")[-1])

    assert {"read", "dismiss", "snooze"} <= tried
    assert ada.unread() == [terms]


@pytest.mark.parametrize("action", ["read", "dismiss", "snooze"])
def test_no_action_in_the_api_ends_it(api, ada, terms, action):
    body = {"until": "2031-04-01T00:00:00Z"} if action == "snooze" else {}
    answer = api.post(f"/users/ada/notices/{terms.id}/{action}", body).json

    assert (answer["changed"], answer["notice"]["sticky"]) == (False, True)
    assert ada.unread() == [terms]


def test_mark_all_as_read_passes_over_it(api, ada, terms):
    notify(ada.id, "message", HELLO)

    assert api.post("/users/ada/notices/read-all").json == {"count": 1}
    assert ada.unread() == [terms]


def test_turning_in_app_off_neither_hides_nor_stops_it(ada, terms):
    prefer(ada.id, in_app=False, email="off")

    assert notify(ada.id, "terms", key="more").status == "created"
    assert notify(ada.id, "message", HELLO).status == "muted"
    assert [notice.key for notice in ada.unread()] == ["more", "terms"]


def test_a_muted_group_does_not_stop_it(ada, clock):
    muting.mute(ada.id, "g", "general", "A group")
    assert notify(ada.id, "message", HELLO, group_key="g").status == "muted"

    sent = notify(ada.id, "terms", group_key="g", expires_at=clock.after(days=1))

    assert (sent.status, ada.unread()[0].id) == ("created", sent.id)


@pytest.mark.parametrize(("email", "mails"), [("daily", 1), ("off", 0)])
def test_the_user_still_chooses_its_mail(make_app, kinds, mail_server, clock, email, mails):
    make_app(**kinds, **mail_server.config())
    prefer("ada", email=email)
    notify("ada", "terms", key="terms")

    assert work_after(clock, days=2) == mails


@pytest.mark.parametrize("end", [resolve, retract, mark_read])
def test_its_producer_ends_it(ada, terms, end):
    assert end(key="terms", user_id=ada.id) == 1
    assert ada.unread() == []


def test_once_it_has_ended_it_is_an_ordinary_notice(ada, terms):
    mark_read(ada.id, key="terms")
    inbox.mark_unread(ada.id, terms.id)

    assert not ada.unread()[0].sticky
    assert ada.dismiss(terms.id)


def test_its_expiry_ends_it(ada, clock):
    notify(ada.id, "terms", expires_at=clock.after(days=1))
    assert ada.unread_count() == 1

    clock.advance(days=1)
    assert ada.unread_count() == 0


def test_one_that_nothing_could_end_is_invalid(api, ada):
    outcome = notify(ada.id, "terms", group_key="g", dedupe_key="e")

    assert (outcome.status, ada.notices()) == ("invalid", [])
    assert "key or expires_at" in outcome.reason
    assert "key or expires_at" in problem(api.send(kind="terms"), 422)


def test_what_waited_while_its_kind_became_sticky_is_sent_as_it_was(make_app, kinds, clock):
    make_app(TESTING=False)
    notify("ada", "terms", send_at=clock.after(hours=1))
    ada = Person(make_app(**kinds), "ada")

    clock.advance(hours=1)
    send_due()

    assert [notice.sticky for notice in ada.unread()] == [False]


def test_overleafs_users_cannot_dismiss_it_and_overleaf_ends_only_its_own(app, overleaf):
    run_import(app, as_lines(document(1, key="imported", templateKey="terms")))
    overleaf.add(MIRA, key="overleafs", kind="terms")
    notify(MIRA, "terms", key="ours")

    for notice in overleaf.listed(MIRA):
        overleaf.delete(f"/user/{MIRA}/notification/{notice['_id']}")
    assert sorted(overleaf.keys(MIRA)) == ["imported", "ours", "overleafs"]

    for key in overleaf.keys(MIRA):
        overleaf.delete(f"/user/{MIRA}", json={"key": key}), overleaf.delete(f"/key/{key}")
    assert overleaf.keys(MIRA) == ["ours"]


def test_it_does_not_join_an_older_notice_that_would_never_end(make_app, kinds, clock):
    make_app(TESTING=False)
    notify("ada", "terms", group_key="terms")
    ada, ends = Person(make_app(**kinds), "ada"), clock.after(hours=1)

    sent = [notify("ada", "terms", group_key="terms", expires_at=ends) for _ in range(2)]
    clock.advance(hours=2)

    assert [each.status for each in sent] == ["created", "collapsed"]
    assert [notice.sticky for notice in ada.unread()] == [False]
