import re

import pytest

from noticebar import notify
from noticebar.channels.email import channel
from noticebar.core.runtime import runtime
from noticebar.deliveries import candidates, planning
from noticebar.notices.event import Event
from noticebar.notices.store import store_event
from tests.support.databases import only_on
from tests.support.mail import logged, prefer, send, work_after


def test_a_long_digest_is_capped_and_read_a_batch_at_a_time(app, clock, mail_server, monkeypatch):
    notify("ada", "message", {"title": "Oldest, but an error", "level": "error"})
    with runtime().database.write() as connection:
        for number in range(231):
            store_event(
                connection, Event(user_ids=["ada"], kind="message", data={"title": f"N{number}"})
            )
    loaded, note = [], candidates.Deliveries.note_rendering
    monkeypatch.setattr(
        candidates.Deliveries, "note_rendering", lambda *a: loaded.append(a[1]) or note(*a)
    )

    assert [work_after(clock, days=1), work_after(clock, days=1)] == [1, 0]
    (mail,) = mail_server.mails()
    assert mail.subject == "Oldest, but an error (and 231 more)"
    assert ["and 212 more" in form and "N230" in form for form in (mail.text, mail.html)] == [1, 1]
    assert [len(batch) for batch in loaded] == [200, 32]
    assert len(logged("mailed")) == 232


def test_a_digest_lists_all_that_only_mail_can_show(app, clock, mail_server):
    send("Shown in the app")
    prefer("ada", in_app=False)
    titles, body = [f"N{number:02}" for number in range(30)], "b" * 600
    for title in titles:
        notify("ada", "message", {"title": title, "body": body})

    assert [work_after(clock, days=1), work_after(clock, days=1)] == [1, 0]
    (mail,) = mail_server.mails()
    assert re.findall(r"\* (N..)", mail.text) == titles[::-1]
    for form in (mail.text, mail.html):
        assert form.count(body) == 30
        assert "later e-mail" not in form
    assert "and 1 more" in mail.text


@pytest.mark.parametrize("cadence", ["immediate", "daily"])
def test_what_only_mail_can_show_waits_its_turn_when_one_mail_cannot_hold_it(
    cadence, app, clock, mail_server, monkeypatch
):
    for module in (candidates, planning):
        monkeypatch.setattr(module, "BATCH", 15)
    monkeypatch.setattr(channel, "MAX_MAIL_ONLY", 20)
    prefer("ada", in_app=False, email=cadence)
    titles = [f"N{number:02}" for number in range(45)]
    for title in titles:
        send(title)

    assert [work_after(clock, hours=20), work_after(clock, hours=1)] == [1, 0]
    assert len(logged("mailed")) == 20
    assert [work_after(clock, hours=25) for _ in range(3)] == [1, 1, 0]
    mails = mail_server.mails()
    listed = [sorted(re.findall(r"\* (N..)", mail.text)) for mail in mails]
    assert listed == [titles[:20], titles[20:40], titles[40:]]
    for form in (mails[0].text, mails[0].html):
        assert "and 25 more, which will come in later e-mail" in form
        assert "See all notifications" not in form


@only_on("sqlite")
def test_large_payloads_that_only_mail_can_show_are_spread_over_mails(app, clock, mail_server):
    prefer("ada", in_app=False)
    for number in range(40):
        notify("ada", "message", {"title": f"N{number:02}", "url": "/" + "x" * 10_000})

    assert [work_after(clock, hours=25) for _ in range(3)] == [1, 1, 0]
    assert [len(re.findall(r"\* N..", mail.text)) for mail in mail_server.mails()] == [26, 14]
