"""django_notify.py fill|send DATABASE PAYLOAD USERS

`fill` gives each user ten notifications. `send` reads lines of "<calls> <users> <atomic>", and
prints the milliseconds that such a call took.
"""

import json
import random
import sys
import time
from contextlib import nullcontext

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection, models, transaction

ACTION = sys.argv[1]
DATABASE, PAYLOAD, USERS = map(json.loads, sys.argv[2:])
settings.configure(
    DATABASES={"default": DATABASE},
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "notifications"],
    DJANGO_NOTIFICATIONS_CONFIG={"USE_JSONFIELD": True},
    USE_TZ=True,
)
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from notifications.models import Notification  # noqa: E402
from notifications.signals import notify  # noqa: E402

ON_SQLITE = connection.vendor == "sqlite"


class Export(models.Model):
    name = models.TextField()

    class Meta:
        app_label = "host"


def execute(*statements):
    with connection.cursor() as cursor:
        for sql in statements:
            cursor.execute(sql)


def copy_the_first(model, source, **changes):
    """Insert it once for each row of `source`."""
    table = model._meta.db_table
    values = {f.column: f'one."{f.column}"' for f in model._meta.fields if not f.primary_key}
    values |= changes
    columns = ", ".join(f'"{name}"' for name in values)
    execute(
        f"INSERT INTO {table} ({columns}) SELECT {', '.join(values.values())} "
        f"FROM {table} AS one CROSS JOIN {source} WHERE one.id = 1"
    )


def fill():
    if ON_SQLITE:
        execute("PRAGMA journal_mode=OFF", "PRAGMA synchronous=OFF", "PRAGMA cache_size=-1000000")
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        editor.create_model(Export)
    first = User.objects.create(username="1")
    notify.send(first, recipient=first, verb="message", **PAYLOAD)
    numbers = f"WITH RECURSIVE r(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM r WHERE n < {USERS})"
    copy_the_first(User, f"({numbers} SELECT n FROM r) AS numbers", username="CAST(n AS text)")

    # As with Noticebar's tables, the indexes are rebuilt on PostgreSQL alone.
    table, indexes = Notification._meta.db_table, {}
    if not ON_SQLITE:
        # The foreign keys are checked again in every call that is measured.
        execute("SET session_replication_role = replica", "SET maintenance_work_mem = '1GB'")
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = %s", [table]
            )
            indexes = {name: sql for name, sql in cursor.fetchall() if not name.endswith("_pkey")}
    execute(*(f"DROP INDEX {name}" for name in indexes))
    for unread in ["false"] * 5 + ["true"] * 5:
        copy_the_first(Notification, "auth_user", recipient_id="auth_user.id", unread=unread)
    execute(*indexes.values(), "PRAGMA journal_mode=WAL" if ON_SQLITE else "VACUUM ANALYZE")


def send(calls, count, in_transaction):
    actor, ids = User(pk=1), range(1, USERS + 1)
    audiences = [[User(pk=pk) for pk in random.sample(ids, count)] for _ in range(calls)]
    start = time.perf_counter()
    for audience in audiences:
        with transaction.atomic() if in_transaction else nullcontext():
            if in_transaction:
                Export.objects.create(name="Thesis draft")
            notify.send(actor, recipient=audience, verb="message", **PAYLOAD)
    if ON_SQLITE:
        execute("PRAGMA wal_checkpoint")
    return (time.perf_counter() - start) / calls * 1000


if ACTION == "fill":
    fill()
else:
    if ON_SQLITE:
        execute("PRAGMA synchronous=FULL")
    for line in sys.stdin:
        print(send(*map(int, line.split())), flush=True)
