"""The standalone app: as `noticebar serve` in a real process, or in this one."""

import subprocess
import sys
from contextlib import ExitStack

import pytest
from bs4 import BeautifulSoup

from tests.support.host import DATABASE_WAIT_SECONDS
from tests.support.processes import BIN, clean_environment, free_port, wait_until

PASSWORD = "correct horse battery"
_NEVER_KILLED = """
from noticebar.site import cli
from noticebar.site.server import launch

launch.SECONDS_TO_FINISH, launch.SECONDS_UNTIL_KILLED = {}, 600
cli.main()
"""


class Site:
    """One installation: its settings, its commands and, once `serve` is called, its server."""

    def __init__(self, start_server, data_dir, **settings):
        self._start_server = start_server
        self.data_dir = data_dir
        self.settings = {"data_dir": data_dir} | settings
        self.server = self.url = None

    @property
    def env(self):
        return clean_environment(**self.settings)

    def run(self, *arguments, input=None, check=True):
        """Run `noticebar …` to its end, and give the CompletedProcess."""
        command = [BIN / "noticebar", *map(str, arguments)]
        done = subprocess.run(
            command, input=input or "", env=self.env, capture_output=True, text=True, timeout=120
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def app(self, **config):
        """A context for the same installation in this process, which is quicker than `run`."""
        settings = {f"NOTICEBAR_{name.upper()}": value for name, value in self.settings.items()}
        return _AppContext(settings | config)

    def add_user(self, name, admin=False):
        """`add_user("ada")` is ada@example.org, named Ada, with the id "ada" and PASSWORD."""
        with self.app():
            add_user(name, admin)
        return name

    def serve(self, *options, port=None, seconds_to_finish=None):
        """A stop waits `seconds_to_finish` for what is under way, and then kills no worker."""
        port = port or free_port()
        program = [BIN / "noticebar"]
        if seconds_to_finish:
            program = [sys.executable, "-c", _NEVER_KILLED.format(seconds_to_finish)]
        command = [*program, "serve", "--bind", f"127.0.0.1:{port}", *options]
        self.server = self._start_server(command, port, env=self.env)
        self.url = str(self.settings.get("public_url", self.server.url)).rstrip("/")
        wait_until(lambda: "running at" in self.server.output(), "the server's greeting")
        return self

    def sign_in(self, device, name):
        """Sign a browser context in, and give its tab, on the dashboard."""
        tab = device.new_page()
        tab.goto(f"{self.url}/login")
        tab.get_by_label("Email").fill(f"{name}@example.org")
        tab.get_by_label("Password").fill(PASSWORD)
        tab.get_by_role("button", name="Sign in").click()
        tab.wait_for_url(f"{self.url}/")
        return tab

    def http_session(self, name):
        """A signed-in `requests.Session`."""
        import requests

        session = requests.Session()
        form = {"email": f"{name}@example.org", "password": PASSWORD}
        form["csrf_token"] = csrf_token_in(session.get(f"{self.url}/login").text)
        answer = session.post(f"{self.url}/login", form, allow_redirects=False)
        assert answer.status_code == 303, answer.text
        return session


class _AppContext(ExitStack):
    def __init__(self, config):
        super().__init__()
        self._config = config

    def __enter__(self):
        from noticebar.site.factory import create_app

        app = create_app(**self._config)
        self.callback(close_site, app)
        self.enter_context(app.app_context())
        return app


def close_site(app):
    with app.app_context():
        app.extensions["sqlalchemy"].engine.dispose()
    app.extensions["noticebar"].database.close()


def add_user(name, admin=False):
    from noticebar.site.accounts import people

    people.add(f"{name}@example.org", name.title(), user_id=name, is_admin=admin, password=PASSWORD)


def csrf_token_in(page):
    return BeautifulSoup(page, "html.parser").select_one("input[name=csrf_token]")["value"]


@pytest.fixture
def make_site(start_server, tmp_path):
    """make_site(database_url=…, public_url=…) gives a Site on an empty data folder."""

    def make(data_dir=tmp_path / "data", **settings):
        patient = {"database_wait_seconds": DATABASE_WAIT_SECONDS}
        return Site(start_server, data_dir, **patient | settings)

    return make


@pytest.fixture
def site(make_site):
    """Served on SQLite, with the users "ada" and "grace" and the admin "admin"."""
    site = make_site()
    with site.app():
        for name in ("ada", "grace", "admin"):
            add_user(name, admin=name == "admin")
    return site.serve()
