"""For each line "<calls> <users>" on standard input, prints the seconds that those calls took."""

import json
import random
import sys
import time

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection

settings.configure(
    DATABASES={"default": json.loads(sys.argv[1])},
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "notifications"],
    DJANGO_NOTIFICATIONS_CONFIG={"USE_JSONFIELD": True},
    USE_TZ=True,
)
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from notifications.signals import notify  # noqa: E402

call_command("migrate", verbosity=0)
users = User.objects.bulk_create(User(username=str(number)) for number in range(int(sys.argv[3])))
payload = json.loads(sys.argv[2])
notify.send(users[0], recipient=users[0], verb="message", **payload)
with connection.cursor() as cursor:
    if connection.vendor == "sqlite":
        cursor.execute("PRAGMA journal_mode=WAL")
        cursor.execute("PRAGMA synchronous=FULL")
    # The same million rows as the other store has.
    table = "notifications_notification"
    described = connection.introspection.get_table_description(cursor, table)
    columns = ", ".join(f'"{c.name}"' for c in described if c.name not in ("id", "recipient_id"))
    for _ in range(10):
        cursor.execute(
            f"INSERT INTO {table} (recipient_id, {columns}) "
            f"SELECT auth_user.id, {columns} FROM auth_user, {table} WHERE {table}.id = 1"
        )
    if connection.vendor == "postgresql":
        cursor.execute("VACUUM ANALYZE")


def checkpoint():
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA wal_checkpoint")


checkpoint()
print("ready", flush=True)

for line in sys.stdin:
    calls, count = map(int, line.split())
    audiences = [random.sample(users, count) for _ in range(calls)]
    start = time.perf_counter()
    for audience in audiences:
        notify.send(users[0], recipient=audience, verb="message", **payload)
    checkpoint()
    print(time.perf_counter() - start, flush=True)
