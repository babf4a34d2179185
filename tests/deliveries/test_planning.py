from noticebar import notify_many
from noticebar.deliveries.models import digests
from noticebar.deliveries.planning import queue_digests
from tests.support.apps import HELLO, recorded_statements, rows


def test_planning_takes_as_many_statements_for_many_users_as_for_few(make_app, clock):
    make_app(
        NOTICEBAR_SMTP_URL="smtp://127.0.0.1:9",
        NOTICEBAR_MAIL_FROM="notices@example.org",
        NOTICEBAR_PUBLIC_URL="https://example.org",
    )

    def statements_for(users):
        notify_many(users, "message", HELLO)
        with recorded_statements() as statements:
            queue_digests()
        return len(statements)

    statements_for(["first"])
    assert statements_for(range(100)) == statements_for(["ada", "grace"])
    assert len(rows(digests)) == 103
