"""Who may use each route of the standalone app. A route that is not in the table fails the test."""

import sqlite3
from contextlib import closing
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from werkzeug.routing import Rule

from noticebar import notify
from noticebar.api import keys
from noticebar.api.dispatch import ROUTES as API_ROUTES
from noticebar.broadcasts import user_tags
from noticebar.channels.push import devices, local_service
from noticebar.channels.push.subscription import Subscription
from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.preferences import signed_link
from noticebar.site.projects import invites, projects
from tests.support.apps import html
from tests.support.broadcasts import fields_of, publish
from tests.support.databases import only_on
from tests.support.embedding import SECRET, token_until
from tests.support.site import csrf_token_in
from tests.support.site_visitors import Visitor

# "owner" owns the notice and the project in each path, and has been invited to another's project.
OWNER, ADMIN, FULL_KEY = {"owner"}, {"admin"}, {"full key"}
USERS = {"owner", "other user", "admin"}
KEYS = {"send key", "full key"}
EVERYONE = USERS | KEYS | {"visitor", "revoked key"}
#: Only the holder of a one-time or signed link, whose token none of these has.
NOBODY = set()
# The embed's tokens, and the signed link in the owner's mail. They come with no cookie.
OWNERS_TOKEN, LINK = {"owner's token"}, {"owner's link"}
TOKENS = OWNERS_TOKEN | {"admin's token"}
SIGNED = TOKENS | LINK | {"expired token", "expired link"}
# Nothing is sent: no background work runs here.
PUSH_SERVICE = "http://127.0.0.1:9"
PRIVATE, TAGGED = "Only for the owner", "Only for Acme"

ACCESS = {
    "GET /assets/<version>/<name>": EVERYONE,
    "GET /healthz": EVERYONE,
    "GET /metrics": KEYS,
    "GET /embed.js": EVERYONE,
    "GET /broadcasts/live": EVERYONE,
    "GET /live": EVERYONE,
    "GET /live/csrf": EVERYONE,
    "GET /live/socket": EVERYONE,
    "GET /live/words": EVERYONE,
    "GET POST /login": EVERYONE,
    "POST /logout": EVERYONE,
    "POST /language": EVERYONE,
    "GET POST /setup": NOBODY,
    "GET POST /reset": NOBODY,
    "GET POST /unsubscribe/<token>": NOBODY,
    "POST /unsubscribe/<token>/undo": NOBODY,
    "GET POST /account/password": USERS,
    # Projects
    "GET /": USERS,
    "GET /projects/overview": USERS,
    "GET POST /projects/new": USERS,
    "GET POST /projects/<project_id>": OWNER,
    "GET POST /projects/<project_id>/rename": OWNER,
    "GET POST /projects/<project_id>/delete": OWNER,
    "POST /projects/<project_id>/members/remove": OWNER,
    "POST /projects/<project_id>/invites/<invite_id>/revoke": OWNER,
    "POST /invites/<token>/accept": OWNER,
    "POST /invites/<token>/decline": OWNER,
    # Notices
    "GET /notifications": USERS | TOKENS,
    "GET /notifications/list": USERS | TOKENS,
    "GET /notifications/popover": USERS | TOKENS,
    "GET POST /notifications/preferences": USERS | TOKENS | LINK,
    "POST /notifications/preferences/unmute": USERS | TOKENS | LINK,
    "POST /notices/read-all": USERS | TOKENS,
    "POST /notices/<notice_id>/read": OWNER | OWNERS_TOKEN,
    "POST /notices/<notice_id>/unread": OWNER | OWNERS_TOKEN,
    "POST /notices/<notice_id>/followed": OWNER,
    "POST /notices/<notice_id>/dismiss": OWNER | OWNERS_TOKEN,
    "POST /notices/<notice_id>/restore": OWNER | OWNERS_TOKEN,
    "POST /notices/<notice_id>/snooze": OWNER | OWNERS_TOKEN,
    "POST /notices/<notice_id>/wake": OWNER | OWNERS_TOKEN,
    "POST /notices/<notice_id>/mute": OWNER | OWNERS_TOKEN,
    "POST /notices/<notice_id>/unmute": OWNER | OWNERS_TOKEN,
    "POST /broadcasts/<broadcast_id>/dismiss": USERS | TOKENS,
    # Web push
    "GET /push-worker.js": EVERYONE,
    "POST /push/check": EVERYONE,
    "POST /push/followed": NOBODY,
    "GET /push/key": USERS | TOKENS,
    "POST /push/devices": USERS | TOKENS,
    "POST /push/devices/<device_id>/remove": OWNER | OWNERS_TOKEN,
    # Administration
    "GET POST /admin/broadcasts": ADMIN,
    "GET /admin/broadcasts/<state>": ADMIN,
    "POST /admin/broadcasts/preview": ADMIN,
    "GET POST /admin/broadcasts/<broadcast_id>": ADMIN,
    "GET /admin/broadcasts/<broadcast_id>/duplicate": ADMIN,
    "POST /admin/broadcasts/<broadcast_id>/end": ADMIN,
    "GET POST /admin/broadcasts/<broadcast_id>/delete": ADMIN,
    "GET POST /admin/keys": ADMIN,
    "POST /admin/keys/<key_id>/revoke": ADMIN,
    "GET /admin/kinds": ADMIN,
    "GET /admin/kinds/mail": ADMIN,
    "GET /admin/log": ADMIN,
    "GET /admin/insights": ADMIN,
    "POST /admin/log/test": ADMIN,
    "POST /admin/log/retry": ADMIN,
    "POST /admin/log/retry/<mail_id>": ADMIN,
    "POST /admin/log/test-mail": ADMIN,
    "GET POST /admin/people": ADMIN,
    "POST /admin/people/link": ADMIN,
    "POST /admin/people/role": ADMIN,
    "GET POST /admin/people/tags": ADMIN,
    "GET POST /admin/people/remove": ADMIN,
    # The API
    "GET /api/v1/openapi.json": EVERYONE,
    "POST /api/v1/notices": KEYS,
    "POST /api/v1/notices/resolve": KEYS,
    "POST /api/v1/notices/retract": KEYS,
    "POST /api/v1/notices/read": KEYS,
    "POST /api/v1/notices/update": KEYS,
    "GET /api/v1/notices/count": FULL_KEY,
    "GET PUT DELETE /api/v1/users/<user_id>": FULL_KEY,
    "GET PATCH /api/v1/users/<user_id>/preferences": FULL_KEY,
    "GET /api/v1/users/<user_id>/notices": FULL_KEY,
    "POST /api/v1/users/<user_id>/notices/read-all": FULL_KEY,
    "GET /api/v1/users/<user_id>/notices/<notice_id>": FULL_KEY,
    "POST /api/v1/users/<user_id>/notices/<notice_id>/read": FULL_KEY,
    "POST /api/v1/users/<user_id>/notices/<notice_id>/unread": FULL_KEY,
    "POST /api/v1/users/<user_id>/notices/<notice_id>/dismiss": FULL_KEY,
    "POST /api/v1/users/<user_id>/notices/<notice_id>/snooze": FULL_KEY,
    "POST /api/v1/users/<user_id>/notices/<notice_id>/wake": FULL_KEY,
    "GET POST /api/v1/broadcasts": FULL_KEY,
    "GET PATCH DELETE /api/v1/broadcasts/<broadcast_id>": FULL_KEY,
    "POST /api/v1/broadcasts/<broadcast_id>/end": FULL_KEY,
    "GET /api/v1/push-key": FULL_KEY,
    "GET POST DELETE /api/v1/users/<user_id>/push-subscriptions": FULL_KEY,
    "DELETE /api/v1/users/<user_id>/push-subscriptions/<device_id>": FULL_KEY,
    "GET /api/v1/log": FULL_KEY,
    "GET /api/v1/stats": FULL_KEY,
}
ALLOWED = {
    (method, entry.split()[-1]): callers
    for entry, callers in ACCESS.items()
    for method in entry.split()[:-1]
}
pytestmark = only_on("sqlite")


def path_of(rule: Rule):
    return "/".join(
        f"<{part.rpartition(':')[2].lstrip('<')}" if "<" in part else part
        for part in rule.rule.split("/")
    )


def test_the_table_has_every_route(site_app):
    pages = {
        (method, path_of(rule))
        for rule in site_app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.endpoint != "noticebar.api.dispatch"
    }
    api = {
        (route.method, "/api/v1" + route.path.replace("{", "<").replace("}", ">"))
        for route in API_ROUTES
    }

    assert set(ALLOWED) == pages | api


class World:
    """Things to act on, callers, and a database that goes back to the start after each request."""

    def __init__(self, app, join, file):
        self.app = app
        browsers = {"owner": join("ada"), "other user": join("grace"), "admin": join("admin")}
        join("lin")
        with app.app_context():
            project = projects.create("ada", "Thesis").id
            invitation = invites.send("lin", projects.create("lin", "Notes").id, "ada@example.org")
            self.token = invitation.token
            phone = local_service.subscription(PUSH_SERVICE, "phone")
            device = Subscription.model_validate(phone)
            user_tags.save("ada", ["org:acme"])
            secrets = {name: keys.add(name, name.split()[0]) for name in KEYS}
            secrets["revoked key"] = keys.add("revoked")
            keys.revoke(keys.matching("revoked")[0].id)
            self.ids = {
                "project_id": project,
                "invite_id": invites.send("ada", project, "new@example.org").id,
                "notice_id": notify("ada", "message", {"title": PRIVATE}, group_key="g").id,
                "broadcast_id": publish().id,
                "key_id": keys.active()[0].id,
                "mail_id": new_id(),
                "device_id": devices.add("ada", device, site="localhost")[0].id,
                "user_id": "ada",
                "state": "live",
                "version": "0",
                "name": "noticebar.css",
            }
        self.showing = fields_of(
            html(browsers["owner"].get("/")).select_one("[data-broadcast] form")
        )
        with app.app_context():
            publish(TAGGED, tags=["org:acme"], audience="everyone")
        self.callers = {}
        for name in EVERYONE:
            browser = browsers.get(name) or Visitor(app)
            token = csrf_token_in(browser.get("/login", follow_redirects=True).text)
            cookie = browser.client.get_cookie("noticebar_session")
            headers = {"Cookie": f"{cookie.key}={cookie.value}"}
            if name in secrets:
                headers["Authorization"] = f"Bearer {secrets[name]}"
            self.callers[name] = headers, token
        soon, past = clock.now() + timedelta(hours=1), clock.now() - signed_link.LIFETIME
        for name, token in {
            "owner's token": token_until(soon),
            "admin's token": token_until(soon, "admin"),
            "expired token": token_until(past),
        }.items():
            self.callers[name] = {"X-Noticebar-Token": token, "Origin": "https://a.example"}, ""
        self.links = {}
        for name, sent_at in {"owner's link": clock.now(), "expired link": past}.items():
            with app.test_request_context(), clock.read_from(lambda at=sent_at: at):
                self.links[name] = dict(parse_qsl(urlsplit(signed_link.url_for_user("ada")).query))
            self.callers[name] = {}, ""
        # The key pair for web push is made at its first use.
        browsers["owner"].get("/push/key")
        self.start, self.live = sqlite3.connect(":memory:"), sqlite3.connect(file)
        self.live.backup(self.start)
        self.contents_at_start = contents(self.start)

    def request(self, caller, method, path):
        """Give the response, and whether the request changed anything."""
        headers, csrf_token = self.callers[caller]
        ids = self.ids | {"token": self.token if path.startswith("/invites") else "guess"}
        url = path.replace("<", "{").replace(">", "}").format(**ids)
        options = {"json": {}} if method != "GET" else {}
        if not path.startswith("/api"):
            seen = "9" * 17 + "-" + "9" * 17 if "read-all" in path else "9" * 17
            form = {"seen": seen, "until": "hour", "group": "g", "channel": "push"}
            form |= self.showing if path.startswith("/broadcasts") else {}
            options = {"data": form | {"csrf_token": csrf_token}} if method != "GET" else {}
            options["query_string"] = {"user": "lin", "kind": "message", "token": "guess"}
        options["query_string"] = options.get("query_string", {}) | self.links.get(caller, {})
        if path == "/live/socket":
            headers = headers | {"Connection": "Upgrade", "Upgrade": "websocket"}
        if path.endswith("/followed"):
            headers = headers | {"Ping-From": "http://localhost/"}
        client = self.app.test_client(use_cookies=False)
        before = self.live.execute("PRAGMA data_version").fetchall()
        response = client.open(url, method=method, headers=headers, **options)
        if self.live.execute("PRAGMA data_version").fetchall() == before:
            return response, False
        has_changed = contents(self.live) != self.contents_at_start
        self.start.backup(self.live)
        return response, has_changed


def contents(database):
    # Versions, the last use of a key and metrics move with any request.
    bookkeeping = [f"noticebar_{name}" for name in ("feed", "api_keys", "counters", "processes")]
    return [line for line in database.iterdump() if not any(name in line for name in bookkeeping)]


def is_let_in(response, has_changed, path):
    if path.startswith(("/invites", "/push/devices/")) and response.status_code == 303:
        # Somebody else's invitation or device gets the same polite answer as one that has gone.
        return has_changed
    asks_to_sign_in = response.status_code == 302 and urlsplit(response.location).path == "/login"
    # The sign-in form answers 401 to a wrong password.
    is_refused = response.status_code in (401, 403, 404, 410) and path != "/login"
    return not (asks_to_sign_in or is_refused)


@pytest.fixture
def site_app(make_site_app):
    embedding = {"NOTICEBAR_TOKEN_SECRET": SECRET, "NOTICEBAR_EMBED_ORIGINS": "https://a.example"}
    return make_site_app(**embedding, NOTICEBAR_PUSH_ORIGINS=PUSH_SERVICE)


@pytest.fixture
def world(site_app, join, tmp_path):
    world = World(site_app, join, tmp_path / "noticebar.db")
    with closing(world.start), closing(world.live):
        yield world


def test_each_route_lets_in_those_of_the_table_and_no_others(world):
    faults = []
    for (method, path), allowed in ALLOWED.items():
        for caller in sorted(EVERYONE):
            response, has_changed = world.request(caller, method, path)
            about = f"{method} {path} as {caller}: {response.status}"
            if is_let_in(response, has_changed, path) != (caller in allowed):
                faults.append(about)
            if has_changed and (method == "GET" or caller not in allowed):
                faults.append(f"{about}, and it changed the database")
            is_in_charge = caller in allowed and allowed <= ADMIN | FULL_KEY
            if TAGGED in response.text and caller not in OWNER and not is_in_charge:
                faults.append(f"{about}, and it shows a broadcast for others")
            # With no background work in this process, the health check fails as it should.
            if response.status_code >= 500 and path != "/healthz":
                faults.append(about)

    assert not faults, "\n".join(faults)


def test_a_token_or_a_signed_link_opens_what_the_table_says_and_no_more(world):
    faults = []
    for (method, path), allowed in ALLOWED.items():
        for caller in sorted(SIGNED):
            response, has_changed = world.request(caller, method, path)
            about = f"{method} {path} as {caller}: {response.status}"
            # A form that needs a cookie turns them away for its CSRF token first.
            is_in = is_let_in(response, has_changed, path) and "out of date" not in response.text
            if "visitor" not in allowed and is_in != (caller in allowed):
                faults.append(about)
            if has_changed and method == "POST" and caller not in allowed:
                faults.append(f"{about}, and it changed the database")
            if (PRIVATE in response.text or TAGGED in response.text) and caller not in OWNERS_TOKEN:
                faults.append(f"{about}, and it shows what is the owner's")

    assert not faults, "\n".join(faults)
