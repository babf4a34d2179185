"""Talking to a served site as its tabs and producers do."""

import os
from contextlib import ExitStack

import pytest
import requests
from click.testing import CliRunner
from websockets.sync.client import connect

from noticebar.api import keys
from tests.support.live import PATIENCE, Socket


@pytest.fixture
def open_socket():
    """open_socket(url, cookies) gives a Socket that has had its resync."""
    with ExitStack() as stack:

        def open_at(url, cookies=(), **options):
            sent = "; ".join(f"{name}={value}" for name, value in dict(cookies).items())
            connection = connect(
                f"{url.replace('http', 'ws', 1)}/live/socket",
                additional_headers={"Cookie": sent},
                open_timeout=PATIENCE,
                ping_interval=None,
                proxy=None,
                **options,
            )
            return Socket(stack.enter_context(connection))

        yield open_at


def bearer(site):
    """The header for a new API key."""
    with site.app():
        return {"Authorization": f"Bearer {keys.add('test')}"}


def post_notice(url, key, user="ada", title="Hello", **fields):
    notice = {"user_id": user, "data": {"title": title}, **fields}
    return requests.post(f"{url}/api/v1/notices", json=notice, headers=key, timeout=PATIENCE)


@pytest.fixture
def command(monkeypatch):
    """command(site, "doctor") runs it in this process, which is quicker than `site.run`."""
    from noticebar.site.cli import main

    monkeypatch.setattr(os, "execve", lambda *_: pytest.fail("the server started"))

    def run(site, *arguments, status=0):
        env = dict.fromkeys(os.environ) | site.env
        result = CliRunner().invoke(
            main, list(map(str, arguments)), env=env, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.output

    return run
