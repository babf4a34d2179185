import json

import pytest

from noticebar import notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.insights.counting import add_up
from noticebar.notices import history, inbox
from noticebar.notices.actor import Actor
from noticebar.notices.follows import follow
from tests.support.api import wrong_fields
from tests.support.apps import HELLO
from tests.support.browser import assert_accessible, open_tab
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.mail import prefer, work_after

NOTHING = {"sent": 0, "read": 0, "followed": 0, "dismissed": 0, "muted": 0, "channels": {}}


@pytest.fixture
def app(mailing_app):
    return mailing_app


def log(kind, channel=None, **counts):
    with runtime().database.write() as connection:
        for outcome, count in counts.items():
            lines = [("ada", None, kind, None, None)] * count
            history.record(connection, lines, outcome, channel=channel)
    add_up()


def test_the_api_gives_each_figure_by_day_and_kind(api, ada, grace, clock, mail_server):
    prefer("lin", in_app=False, email="off")
    mail_server.answers["grace@example.org"] = "550 5.1.1 No such user"
    of_ada, of_grace, _ = notify_many(["ada", "grace", "lin"], "message", HELLO, key="k")
    (
        notify("ada", "message", HELLO, key="k"),
        notify("ada", "message", HELLO, actor=Actor("ada", "Ada")),
    )
    work_after(clock, days=1)
    follow("ada", of_ada.id), follow("ada", of_ada.id), grace.dismiss(of_grace.id)
    inbox.dismiss("ada", of_ada.id, undoable=True), inbox.undo_dismiss("ada", of_ada.id)
    add_up()

    second = {"read": 1, "followed": 1, "dismissed": 1}
    second |= {"channels": {"email": {"sent": 1, "failed": 1}}}
    assert api.get("/stats").json == {
        "since": "2031-02-04",
        "totals": second | {"sent": 2, "muted": 1},
        "items": [
            NOTHING | {"day": "2031-03-04", "kind": "message", "sent": 2, "muted": 1},
            NOTHING | {"day": "2031-03-05", "kind": "message"} | second,
        ],
    }


@only_on("sqlite")
def test_a_notice_can_be_followed_again_once_it_has_news(api):
    for _ in range(2):
        notice = notify("ada", "message", HELLO, key="k", force=True)
        follow("ada", notice.id), follow("ada", notice.id)
    with pytest.raises(inbox.NoSuchNotice):
        follow("grace", notice.id)
    add_up()

    assert api.get("/stats").json["totals"]["followed"] == 2


def test_the_api_filters_by_kind_and_day(api, clock):
    log("a", created=1), clock.advance(days=1), log("a", created=2), log("b", created=4)
    expected = {
        "kind=a": 3,
        "kind=nothing": 0,
        "since=2031-03-05": 6,
        "since=2031-03-05T23:00:00Z&kind=a": 2,
        "since=2031-03-05T00:30:00+01:00": 7,
        "since=0001-01-01": 7,
    }

    assert {each: api.get(f"/stats?{each}").json["totals"]["sent"] for each in expected} == expected
    for since in ("yesterday", "1", "2031-02-30", "0001-01-01T00:00:00%2B01:00"):
        assert wrong_fields(api.get(f"/stats?since={since}")) == ["since"]


@only_on("sqlite")
def test_the_page_ranks_kinds_by_the_share_that_is_dismissed_or_muted(admin, clock):
    assert "Nothing was sent" in admin.page("/admin/insights").text
    log("old", created=1), clock.advance(days=30)
    (
        log("useful", created=100, read=90, dismissed=10),
        log("<noise>", created=5, dismissed=1, muted=5),
    )
    log("useful", "slack", sent=7, send_failed=1, send_deferred=9)

    page = admin.page("/admin/insights")
    ranking = [(each.a.text, each.b.text) for each in page.select("li[data-kind]")]
    assert ranking == [("<noise>", "60%"), ("useful", "10%")]
    assert [td.text for td in page.select("[data-day='2031-04-03'] td")] == [
        "105",
        "90",
        "0",
        "11",
        "5",
    ]
    assert [td.text for td in page.select("[data-channel=slack] td")] == ["7", "1"]
    assert [bar["height"] for bar in page.select("[role=img] rect")] == ["87.5"]
    assert (
        admin.page(page.select_one("li[data-kind] a")["href"]).select_one("[data-figure] dd").text
        == "5"
    )
    for days, listed in [("90", 90), ("x", 30), ("9" * 30, 30)]:
        assert (
            len(admin.page(f"/admin/insights?days={days}&kind=%00").select("[data-day]")) == listed
        )


@only_on("sqlite")
def test_the_page_is_accessible(app, serve_here, new_device):
    log("notification_personal_subscription_not_required", created=1_200, read=9, muted=300)
    log("message", "slack", sent=7)
    tab = open_tab(new_device(), serve_here(app).url + "/as/admin")
    tab.goto(tab.url + "admin/insights")
    tab.get_by_text("Figures by day").click()

    assert_accessible(tab)


@only_on("sqlite")
def test_the_manuals_example_is_true(api):
    notify("ada", "message", HELLO), add_up()

    assert api.get("/stats").json == json.loads(code_blocks("docs/insights.md", "json")[0])
