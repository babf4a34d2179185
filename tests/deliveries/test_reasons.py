from noticebar import notify
from noticebar.notices.history import history
from tests.support.apps import HELLO, rows
from tests.support.mail import work_after


def test_the_log_tells_of_a_dropped_link(app):
    for url in ("slack://channel?id=C1", "tel:+15555550100"):
        notify("ada", "message", HELLO | {"url": url})

    dropped, kept = [row.reason for row in rows(history)]
    assert (dropped.startswith("the link in url was dropped"), kept) == (True, None)


def test_a_deferred_mail_is_logged_once_under_the_key_of_each_notice(
    mailing_app, clock, mail_server
):
    (
        notify("ada", "message", HELLO, key="invoice"),
        notify("ada", "message", HELLO, group_key="thread"),
    )
    mail_server.answers["ada@example.org"] = "451 4.2.0 Greylisted"
    work_after(clock, days=1), work_after(clock, minutes=1)

    lines = [row for row in rows(history) if row.outcome == "mail_deferred"]
    assert sorted(row.key or row.group_key for row in lines) == ["invoice", "thread"]
    assert all(row.reason.endswith("451 4.2.0 Greylisted") for row in lines)
