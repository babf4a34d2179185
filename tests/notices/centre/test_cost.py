"""The work that a database does for a page, counted in its own steps or rows rather than timed."""

import sqlalchemy as sa

from noticebar import notify_many
from noticebar.core.runtime import runtime
from noticebar.notices.models import NoticeRow, notices
from tests.support.apps import HELLO, recorded_statements
from tests.support.costs import work_of


def fill(connection, user_id, count):
    """Copy the user's one notice: most copies read, some unread, a few in another category."""
    numbers = sa.select(sa.literal_column("1").label("i")).cte(recursive=True)
    numbers = numbers.union_all(sa.select(numbers.c.i + 1).where(numbers.c.i < count))
    i = numbers.c.i
    columns = {column.name: column for column in notices.c if column.name != "serial"} | {
        "id": sa.literal(user_id) + sa.cast(i, sa.Text),
        "version": i,
        "state": sa.case((i % 3 == 0, "unread"), else_="read"),
        "category": sa.case((i <= 40, "reviews"), else_="general"),
        "snoozed_until": sa.case((i == 3, sa.literal(2**56, sa.BigInteger))),
    }
    copies = sa.select(*columns.values()).join_from(notices, numbers, NoticeRow.user_id == user_id)
    connection.execute(notices.insert().from_select(list(columns), copies))


def cost(person, path):
    with recorded_statements() as statements:
        assert person.page(path).select("[data-notice]")
    reads = [each for each in statements if "FROM noticebar_notices" in each[0]]
    assert reads
    with runtime().database.read() as connection:
        return sum(work_of(connection, *each) for each in reads)


def test_the_first_page_takes_no_more_work_with_many_notices_than_with_few(ada, grace):
    notify_many([ada.id, grace.id], "message", HELLO)
    with runtime().database.write(wait=120) as connection:
        fill(connection, ada.id, 150)
        fill(connection, grace.id, 20_000)
    with runtime().database.read() as connection:
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("VACUUM ANALYZE noticebar_notices, noticebar_unread_counts")

    for query in (
        "",
        "show=unread",
        "show=snoozed",
        "category=reviews",
        "show=snoozed&category=reviews",
    ):
        few, many = (cost(person, f"/notifications?{query}") for person in (ada, grace))
        assert many <= few * 1.3, query
