"""A host that takes orders, and calls notify() in the transaction of each.

It reads "number user ending" a line at a time, and answers with one word. Its notices have no
dedupe key: only the transaction keeps them from being lost or doubled.

Before some orders, four threads each add one to a new meter and force a notice with its reading.
"""

import signal
import sys
import threading
from contextlib import suppress

import sqlalchemy as sa

from noticebar import notify
from noticebar.site.database import db
from noticebar.site.factory import build_app
from tests.chaos.ledger import METER

metadata = sa.MetaData()
orders = sa.Table(
    "orders",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("user_id", sa.Text, nullable=False),
    # What notify() said. The order commits whatever that was.
    sa.Column("outcome", sa.Text),
)
meters = sa.Table(
    "meters",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("reading", sa.Integer, nullable=False),
)
ORDER_PREFIX, METER_PREFIX = "order-", "meter-"


def race_for_a_meter(app, number, *, first_stalls):
    """The first thread may stall between its commit and its delivery, until the process dies."""
    with app.app_context():
        db.session.execute(meters.insert().values(number=number, reading=0))
        db.session.commit()
    if first_stalls:
        is_done = threading.Event()
        threading.Thread(target=add_one, args=[app, number, is_done], daemon=True).start()
        is_done.wait()
    threads = [threading.Thread(target=add_one, args=[app, number]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def add_one(app, number, stalls_and_sets=None):
    add = meters.update().where(meters.c.number == number).values(reading=meters.c.reading + 1)
    with suppress(sa.exc.SQLAlchemyError), app.app_context():
        session = db.session()
        data = {"title": f"Reading {session.scalar(add.returning(meters.c.reading))}"}
        outcome = notify(METER, "message", data, key=f"{METER_PREFIX}{number}", force=True)
        if stalls_and_sets:
            forever = threading.Event().wait
            sa.event.listen(session, "after_commit", lambda _: (stalls_and_sets.set(), forever()))
        if outcome.status != "failed":
            session.commit()
    if stalls_and_sets:
        stalls_and_sets.set()


def take_order(number, user_id, ending):
    session, name = db.session(), f"{ORDER_PREFIX}{number}"
    session.execute(orders.insert().values(number=number, user_id=user_id))
    # A group of its own, whose key outlasts a dismissal and whose count would show a repeat.
    outcome = notify(user_id, "message", {"title": f"Grouped {name}"}, group_key=name)
    session.execute(orders.update().where(orders.c.number == number).values(outcome=outcome.status))
    if ending == "roll-back":
        session.rollback()
        return "abandoned"
    if ending == "stall-before-commit":
        stall("abandoned")
    if ending == "stall-after-commit":
        # This comes before Noticebar delivers what was queued.
        sa.event.listen(session, "after_commit", lambda _: stall("committed"))
    session.commit()
    return "committed"


def stall(answer):
    print(answer, flush=True)
    while True:
        signal.pause()


def main():
    app = build_app()
    for line in sys.stdin:
        number, user_id, ending = line.split()
        try:
            if (is_stall := ending == "stall-after-commit") or int(number) % 3 == 0:
                race_for_a_meter(app, int(number), first_stalls=is_stall)
            with app.app_context():
                answer = take_order(int(number), user_id, ending)
        except sa.exc.SQLAlchemyError:
            answer = "unknown"
        print(answer, flush=True)


if __name__ == "__main__":
    main()
