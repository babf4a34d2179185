"""Records an installation in today's format, as SQL for each database.

    python -m tests.stored.record

Run it in the commit that changes the format. Files of released formats are never made again.
"""

import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import Mock, patch

from alembic.script import ScriptDirectory

from noticebar import notify, resolve
from noticebar.api import keys
from noticebar.broadcasts import dismissing
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.notices import inbox
from noticebar.operations import secret
from noticebar.preferences import muting
from noticebar.site.database import HISTORIES, db
from noticebar.site.factory import create_app
from noticebar.site.projects import invites, projects
from noticebar.testing import at_time
from tests.support.broadcasts import publish
from tests.support.databases import running_postgres
from tests.support.mail import MailServer, prefer, work
from tests.support.processes import program
from tests.support.site import add_user, close_site

FOLDER = Path(__file__).parent
THEN = datetime(2027, 1, 5, 12, tzinfo=UTC)
SECRET_KEY = "the secret of the recorded installation"
API_KEY = "nb_" + "0" * 48
PAYLOAD = {"title": "Zoë's export 🦉", "z": [1, 2.5, None], "a": {"nul": "\x00"}}


def send(title, **options):
    return notify("ada", "message", {"title": title}, **options).id


def fill(mail_server):
    secret.claim(runtime().database, SECRET_KEY)
    for name in ("ada", "grace", "admin"):
        add_user(name, admin=name == "admin")
    with patch.object(keys, "secrets", Mock(token_hex=lambda size: "0" * 2 * size)):
        assert keys.add("Cron") == API_KEY
    projects.create("ada", "Thesis")
    invites.send("grace", projects.create("grace", "Field notes").id, "ada@example.org")
    quiet = {"start": 22, "end": 7}
    prefer("ada", email="weekly", timezone="Europe/Paris", digest_hour=9, quiet_hours=quiet)
    muting.mute("ada", "noisy", "general", "A noisy thread")

    notify("ada", "message", PAYLOAD, key="export", expires_at=THEN + timedelta(days=9))
    for number in range(7):
        send(f"Reply {number}", group_key="replies", dedupe_key=f"reply-{number}")
    inbox.read("ada", send("Read"))
    inbox.dismiss("ada", send("Dismissed", key="welcome"))
    inbox.snooze("ada", send("Snoozed"), THEN + timedelta(days=1))
    send("Resolved", key="unlinked")
    resolve("unlinked", user_id="ada")

    window = {"work_starts_at": THEN + timedelta(days=2), "work_ends_at": THEN + timedelta(days=3)}
    dismissing.dismiss(Recipient("grace"), publish("Upgrade", message="*Soon*", **window).id, 10**6)
    publish("Not yet", draft=True)

    # One mail that was sent, and one that waits for another try.
    mail_server.answers["admin@example.org"] = "451 Try later"
    for name in ("grace", "admin"):
        prefer(name, email="immediate")
        notify(name, "message", {"title": f"For {name}"})
    work()
    with at_time(THEN + timedelta(minutes=3)):
        assert work() == 1

    # A caller that died just after its commit.
    with patch("noticebar.notices.submit._Calls.ended"), db.session.begin():
        send("Left in the queue")


def record(database_url, folder):
    mail_server = MailServer(folder / "mail")
    mail_server.start()
    settings = {"DATA_DIR": folder, "DATABASE_URL": database_url, "SECRET_KEY": SECRET_KEY}
    config = {f"NOTICEBAR_{name}": value for name, value in settings.items()}
    with at_time(THEN):
        app = create_app(**config, **mail_server.config())
        with app.app_context():
            fill(mail_server)
    close_site(app)
    mail_server.stop()


def current_format():
    heads = (ScriptDirectory.from_config(each.config()).get_current_head() for each in HISTORIES)
    return "-".join(heads)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, running_postgres() as postgres:
        record(f"sqlite:///{scratch}/recorded.db", Path(scratch))
        with closing(sqlite3.connect(f"{scratch}/recorded.db")) as recorded:
            (FOLDER / f"{current_format()}.sqlite.sql").write_text("\n".join(recorded.iterdump()))

        url = postgres.create_database()
        record(url, Path(scratch))
        command = [program("pg_dump"), "--inserts", "--no-owner", url.replace("+psycopg", "")]
        lines = subprocess.check_output(command, text=True).splitlines()
        statements = [line for line in lines if line and not line.startswith(("--", "\\"))]
        (FOLDER / f"{current_format()}.postgresql.sql").write_text("\n".join(statements))
