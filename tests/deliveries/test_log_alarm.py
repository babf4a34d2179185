"""The admins are told when a channel sends nothing, and no digest is lost meanwhile."""

import pytest

from noticebar import notify, notify_many
from noticebar.deliveries.log import alarm
from tests.support.apps import HELLO, Person
from tests.support.databases import only_on
from tests.support.mail import PASSWORD, work, work_after


@pytest.fixture
def app(mailing_app):
    return mailing_app


def alarms_seen_by(person):
    alarm.update()
    return person.page().text.count("No mail is being sent")


def test_a_wrong_password_tells_the_admins_and_the_right_one_sends_it_all(
    make_app, make_mail_server, certificate, clock
):
    server = make_mail_server(tls_context=certificate(), auth_required=True)
    app = make_app(**server.config(password="wrong"))
    admin, ada = Person(app, "admin"), Person(app, "ada")
    notify_many(["ada", "grace"], "message", HELLO)
    work_after(clock, days=1), work_after(clock, hours=1)

    assert [alarms_seen_by(admin), alarms_seen_by(ada)] == [1, 0]
    assert "refused the sign-in: 535" in admin.page("/admin/log").select_one(".nb-alert").text

    make_app(**server.config(password=PASSWORD))
    assert (work(), alarms_seen_by(admin)) == (2, 0)


@pytest.mark.parametrize("answer", ["550 5.4.5 Daily user sending limit exceeded", "550 Pay up"])
def test_a_refused_account_tells_the_admins_and_loses_no_digest(answer, admin, clock, mail_server):
    users = ["ada", "grace", "lin", "mary"]
    mail_server.answers["DATA"] = answer
    notify_many(users, "message", {"title": "First"})
    work_after(clock, days=1)
    assert alarms_seen_by(admin) == 1
    assert answer in admin.page("/admin/log").select_one(".nb-alert").text

    notify_many(users, "message", {"title": "Second"})
    work_after(clock, days=1)
    mail_server.answers.clear()
    work_after(clock, minutes=5), work_after(clock, days=2)

    for user in users:
        theirs = " ".join(mail.text for mail in mail_server.mails() if mail.to.startswith(user))
        assert (theirs.count("* First"), theirs.count("* Second")) == (1, 1)
    assert alarms_seen_by(admin) == 0


@only_on("sqlite")
def test_the_admins_are_told_of_an_outage_only_if_it_lasts(admin, clock, mail_server):
    mail_server.stop()
    notify("ada", "message", HELLO)
    work_after(clock, days=1), work_after(clock, minutes=29)
    assert alarms_seen_by(admin) == 0

    work_after(clock, minutes=5)
    assert alarms_seen_by(admin) == 1


@only_on("sqlite")
def test_an_alarm_raised_while_the_clock_was_ahead_still_shows(admin, clock, mail_server):
    mail_server.answers["MAIL"] = "550 Not your domain"
    admin.client.post("/admin/log/test-mail", data={"to": "ada@example.org"})
    work()
    clock.advance(days=365)
    alarm.update()
    clock.advance(days=-365)

    assert alarms_seen_by(admin) == 1


@only_on("sqlite")
def test_the_alarm_ends_some_days_after_mail_is_switched_off(make_app, admin, clock, mail_server):
    mail_server.answers["MAIL"] = "550 Not your domain"
    notify("ada", "message", HELLO)
    work_after(clock, days=1)
    assert alarms_seen_by(admin) == 1

    make_app()
    clock.advance(days=9)
    assert alarms_seen_by(admin) == 0
