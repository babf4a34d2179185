import subprocess
import sys

from tests.support.processes import clean_environment

HOST = """
import os
from flask import Flask
from flask_migrate import Migrate
from flask_sqlalchemy import SQLAlchemy
from noticebar import Noticebar

app = Flask(__name__)
app.config.update(SECRET_KEY="acme", SQLALCHEMY_DATABASE_URI=os.environ["NOTICEBAR_DATABASE_URL"])
db = SQLAlchemy(app)
db.Table("orders", db.Column("id", db.Integer, primary_key=True))
Migrate(app, db)
Noticebar(app, db)
"""


def test_flask_db_migrate_speaks_only_of_the_hosts_tables(app, tmp_path, database_url):
    (tmp_path / "app.py").write_text(HOST)

    for command in ("init", "migrate"):
        done = subprocess.run(
            [sys.executable, "-m", "flask", "db", command],
            cwd=tmp_path,
            env=clean_environment(database_url=database_url),
            check=True,
            capture_output=True,
            text=True,
        )

    (revision,) = (tmp_path / "migrations/versions").glob("*.py")
    assert "Detected added table 'orders'" in done.stderr
    assert "Detected removed table 'record'" in done.stderr
    assert "noticebar_" not in done.stderr + revision.read_text()
