"""Overleaf's side: its client, and exports of its collection."""

import json
from pathlib import Path

import pytest
from werkzeug.test import Client

from noticebar.overleaf.listener import overleaf_app

DATA = Path(__file__).parents[1] / "overleaf" / "data"
MIRA, RAVI, ODA = (f"64a1f0c2e4b0a1b2c3d4e50{number}" for number in (1, 2, 3))


class Overleaf(Client):
    """Calls the listener as Overleaf's web service does."""

    def __init__(self, app, allowed_networks=(), peer="127.0.0.1"):
        super().__init__(overleaf_app(app, allowed_networks))
        self.peer = peer

    def open(self, *arguments, **options):
        return super().open(*arguments, environ_base={"REMOTE_ADDR": self.peer}, **options)

    def add(self, user_id, key="k", kind="message", data=None, **fields):
        body = {"key": key, "templateKey": kind, "messageOpts": data or {"title": "Hello"}}
        return self.post(f"/user/{user_id}", json=body | fields)

    def listed(self, user_id):
        response = self.get(f"/user/{user_id}")
        assert response.status_code == 200, response.text
        return response.json

    def keys(self, user_id):
        return [each["key"] for each in self.listed(user_id)]


@pytest.fixture
def overleaf(app):
    return Overleaf(app)


def object_id(number, second=1_700_000_000):
    return f"{second:08x}{number:016x}"


def document(number, user_id=MIRA, key="k", **fields):
    """An unread notification as mongoexport writes it. A field that is None is left out."""
    fields = {
        "_id": {"$oid": object_id(number)},
        "user_id": {"$oid": user_id},
        "key": key,
        "templateKey": "message",
        "messageOpts": {"title": "Hello"},
    } | fields
    return {name: value for name, value in fields.items() if value is not None}


def tombstone(number, user_id=MIRA, key="k", **fields):
    return document(number, user_id, key, templateKey=None, **fields)


def as_lines(*documents):
    return "".join(json.dumps(each) + "\n" for each in documents)


def run_import(app, export, *options):
    """Feed the text or bytes of an export to the command's standard input."""
    arguments = ["noticebar", "import-overleaf", *options, "-"]
    return app.test_cli_runner().invoke(args=arguments, input=export, catch_exceptions=False)
