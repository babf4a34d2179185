"""Channels that come and go, a clock that is wrong, and the retention time."""

import pytest

from noticebar import notify, retract
from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.db.feed import feed
from noticebar.db.privacy import personal_tables
from noticebar.deliveries import planning, upkeep
from noticebar.deliveries.models import deliveries
from noticebar.extension.background import jobs_of
from noticebar.notices.history import history
from noticebar.notices.models import notices
from noticebar.preferences.availability import available_channels
from tests.support.apps import HELLO, recorded_statements, rows
from tests.support.mail import prefer, work, work_after


def send(title, **options):
    return notify("ada", "message", {"title": title}, **options)


def run_every_job():
    assert all(jobs.run_once(runtime(), job) for job in jobs_of(runtime()))


def has_mail():
    with runtime().database.read() as connection:
        return "email" in available_channels(connection)


def test_what_nothing_could_show_or_send_is_muted(app):
    prefer("ada", in_app=False)

    assert (send("Lost").status, rows(notices), has_mail()) == ("muted", [], False)
    assert rows(history)[0].reason.endswith("and no e-mail is sent")


def test_a_process_with_no_mail_settings_asks_the_database(mailing_app, make_app, clock):
    work()
    make_app()
    prefer("ada", in_app=False)
    clock.advance(days=7)
    assert (send("Kept").status, has_mail()) == ("created", True)

    clock.advance(days=1)
    assert (send("Too late").status, has_mail()) == ("muted", False)
    with mailing_app.app_context():
        assert work() == 1
    assert send("Kept again").status == "created"


def test_nothing_outlives_retention_because_mail_was_switched_off(mailing_app, make_app, clock):
    prefer("ada", in_app=False)
    send("In the outbox")
    clock.advance(days=1)
    planning.queue_digests()
    prefer("grace", in_app=False)
    notify("grace", "message", HELLO)
    planning.queue_digests()
    send("Not planned")

    make_app()
    clock.advance(days=90)
    run_every_job()
    assert [table.name for table in personal_tables() if rows(table)] == ["noticebar_choices"]


def test_what_only_mail_can_show_outlasts_an_outage_longer_than_retention(
    mailing_app, clock, mail_server
):
    prefer("ada", in_app=False)
    send("Planned")
    mail_server.stop()
    work_after(clock, days=1)
    send("Not planned")
    clock.advance(days=100)
    upkeep.purge(), run_every_job()
    mail_server.start()

    work_after(clock, minutes=5)
    assert mail_server.subjects() == ["Not planned (and 1 more)"]


def test_what_was_sent_is_remembered_for_as_long_as_its_notice(mailing_app, clock):
    send("Disk", key="disk")
    assert work_after(clock, days=1) == 1
    clock.advance(days=100)
    upkeep.purge()
    send("Disk", key="disk", force=True)
    assert work_after(clock, days=1) == 0

    retract("disk", user_id="ada")
    clock.advance(days=90)
    upkeep.purge()
    assert rows(deliveries) == []


@pytest.mark.parametrize("cadence", ["immediate", "daily", "weekly"])
@pytest.mark.parametrize("had_mail_waiting", [False, True])
def test_mail_recovers_from_a_clock_that_was_a_year_ahead(
    cadence, had_mail_waiting, mailing_app, clock, mail_server
):
    prefer("ada", email=cadence)
    if had_mail_waiting:
        send("Before", key="news")
    work()
    clock.advance(days=365)
    run_every_job()
    send("Meanwhile")
    run_every_job()
    clock.advance(days=-365)
    send("After", key="news", force=True)

    work_after(clock, days=1 if cadence != "weekly" else 6), work_after(clock, hours=23)
    text = "".join(mail.text for mail in mail_server.mails())
    assert [text.count(f"* {title}") for title in ("Meanwhile", "After")] == [1, 1]


def test_planning_and_sending_push_nothing_to_the_users_tabs(mailing_app, clock):
    send("Hello")
    before = [row.version for row in rows(feed)]

    assert work_after(clock, days=1) == 1
    assert [row.version for row in rows(feed)] == before


def test_channels_cost_notify_no_statement(mailing_app):
    send("First")
    with recorded_statements() as statements:
        send("Second")

    tables = ("deliveries", "digests", "outbox", "available_channels")
    assert statements
    assert [
        sql for sql, _ in statements if any(f"noticebar_{name}" in sql for name in tables)
    ] == []
