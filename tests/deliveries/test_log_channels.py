"""A channel other than mail, as the admins see it."""

import pytest

from noticebar import Undeliverable, notify
from noticebar.core.runtime import runtime
from noticebar.operations import doctor
from noticebar.outbox.models import outbox
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on


def refuse():
    raise Undeliverable("no <such> pager")


def test_its_lines_and_its_state_are_on_the_page_in_doctor_and_in_metrics(
    pager, let_pass, admin, api
):
    pager.first["grace"] = refuse
    notify("ada", "message", HELLO), notify("grace", "message", HELLO)
    let_pass(seconds=20)

    page = admin.page("/admin/log")
    lines = {line["data-outcome"]: line.text for line in page.select("li[data-channel=pager]")}
    assert sorted(lines) == ["send_refused", "sent"]
    assert ("Pager" in lines["sent"], "no <such> pager" in lines["send_refused"]) == (True, True)
    assert [each.text for each in page.select("#nb-channel-pager dd")] == ["0", "1"]
    assert [each["channel"] for each in api.get("/log?user_id=ada").json["items"]] == [
        "pager",
        None,
    ]

    findings = {each.subject: each for each in doctor.check_database(runtime().database, [], None)}
    verdict, _, text = findings["Channel pager"]
    assert (verdict, text.startswith("Waiting: 0. Undelivered: 1.")) == ("note", True)
    metrics = api.client.get("/metrics", headers={"Authorization": f"Bearer {api.key}"}).text
    assert 'noticebar_channel_undelivered{channel="pager"} 1.0' in metrics
    assert 'noticebar_channel_messages_total{channel="pager",result="refused"} 1.0' in metrics


@only_on("sqlite")
def test_a_test_goes_to_the_admin_once(pager, let_pass, admin):
    form = admin.page("/admin/log").select_one("#nb-channel-pager form")
    fields = {each["name"]: each["value"] for each in form.select("input")}
    for _ in range(2):
        admin.client.post(form["action"], data=fields)
    let_pass(seconds=0)

    assert pager.users() == ["admin"]
    assert "Test message" in admin.page("/admin/log").select_one("[data-mail-state=sent]").text


@only_on("sqlite")
@pytest.mark.parametrize(("channel", "status"), [("pager", 409), ("email", 404), ("", 404)])
def test_a_test_that_cannot_be_sent_is_refused(channel, status, pager, admin):
    pager.channel.address_for = lambda recipient: None
    response = admin.client.post("/admin/log/test", data={"channel": channel})

    assert (response.status_code, rows(outbox)) == (status, [])
