"""The standalone app in this process, and people who use its pages through a test client."""

from contextlib import ExitStack

import pytest
from bs4 import BeautifulSoup

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.notices import listing
from tests.support.host import DATABASE_WAIT_SECONDS
from tests.support.site import PASSWORD, add_user, close_site, csrf_token_in


class Visitor:
    """One browser. Its posts carry a good CSRF token unless they are given another."""

    def __init__(self, app, ip="127.0.0.1"):
        self.app, self.id = app, None
        self.client = app.test_client()
        self.client.environ_base["REMOTE_ADDR"] = ip
        self.get = self.client.get

    def page(self, path="/"):
        response = self.get(path)
        assert response.status_code == 200, response.status
        return BeautifulSoup(response.text, "html.parser")

    def post(self, path, **form):
        if "csrf_token" not in form:
            form["csrf_token"] = csrf_token_in(self.get("/login", follow_redirects=True).text)
        return self.client.post(path, data=form)

    def sign_in(self, name, password=PASSWORD):
        self.id = name
        return self.post("/login", email=f"{name}@example.org", password=password)

    @property
    def is_signed_in(self):
        return self.get("/").status_code == 200

    def create_project(self, name="Thesis"):
        """Gives the project's path."""
        return self.post("/projects/new", name=name).location

    def press(self, label, on="/"):
        url, fields = self.form_of(label, on)
        return self.post(url, **fields)

    def form_of(self, label, on="/"):
        """The address and hidden fields of the button whose accessible name starts with `label`."""
        buttons = self.page(on).select("button")
        button = next(b for b in buttons if b.get("aria-label", b.text).strip().startswith(label))
        form = button.find_parent("form")
        fields = {field["name"]: field["value"] for field in form.select("input[type=hidden]")}
        return button.get("formaction") or form["action"], fields

    def projects(self):
        return [cell.text for cell in self.page().select("#project-list tbody th")]

    def invitations(self):
        return [name.text for name in self.page().select("#invitations strong")]

    def notices(self):
        with self.app.app_context(), runtime().database.read() as connection:
            states = listing.LISTED_STATES
            return listing.page(connection, self.id, clock.now(), states=states, size=99).notices


@pytest.fixture
def make_site_app(database_url, tmp_path, monkeypatch):
    """make_site_app(NOTICEBAR_…=…) gives the standalone app, with no context pushed."""
    from werkzeug.security import generate_password_hash

    from noticebar.site.accounts import passwords
    from noticebar.site.factory import create_app

    # The real cost of a hash is a tenth of a second, and these tests make hundreds.
    monkeypatch.setattr(
        passwords,
        "generate_password_hash",
        lambda text: generate_password_hash(text, "scrypt:256:8:1"),
    )
    with ExitStack() as stack:

        def make(**config):
            own = {"NOTICEBAR_DATA_DIR": tmp_path, "NOTICEBAR_DATABASE_URL": database_url}
            own["NOTICEBAR_DATABASE_WAIT_SECONDS"] = DATABASE_WAIT_SECONDS
            app = create_app(**{"TESTING": True} | own | config)
            stack.callback(close_site, app)
            return app

        yield make


@pytest.fixture
def site_app(make_site_app):
    return make_site_app()


@pytest.fixture
def join(site_app):
    """join("ada") adds the account and gives its signed-in Visitor. Admins start with "admin"."""

    def add(name):
        with site_app.app_context():
            add_user(name, admin=name.startswith("admin"))
        visitor = Visitor(site_app)
        assert visitor.sign_in(name).status_code == 303
        return visitor

    return add
