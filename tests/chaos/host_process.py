"""A host that takes orders, and calls notify() in the transaction of each.

It reads "number user ending" a line at a time, and answers with one word. Its notices have no
dedupe key: only the transaction keeps them from being lost or doubled.
"""

import signal
import sys

import sqlalchemy as sa

from noticebar import notify
from noticebar.site.database import db
from noticebar.site.factory import build_app

orders = sa.Table(
    "orders",
    sa.MetaData(),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("user_id", sa.Text, nullable=False),
    # What notify() said. The order commits whatever that was.
    sa.Column("outcome", sa.Text),
)
ORDER_PREFIX = "order-"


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
            with app.app_context():
                answer = take_order(int(number), user_id, ending)
        except sa.exc.SQLAlchemyError:
            answer = "unknown"
        print(answer, flush=True)


if __name__ == "__main__":
    main()
