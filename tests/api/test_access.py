"""Who may call each route, and how often."""

from collections import defaultdict

import pytest

from noticebar.api import keys
from noticebar.api.dispatch import ROUTES
from tests.support.api import Api, problem
from tests.support.databases import only_on

pytestmark = only_on("sqlite")
OPEN = {"GET /openapi.json"}
SENDING = {f"POST /notices{end}" for end in ("", "/resolve", "/retract", "/read", "/update")}
EVERY_ROUTE = {f"{route.method} {route.path}" for route in ROUTES}


def refused(client, status, key=None):
    """The routes that answer with this status."""

    def answer(route):
        method, path = route.split()
        path = path.format_map(defaultdict(lambda: "0" * 24, user_id="admin"))
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return client.open(f"/api/v1{path}", method=method, headers=headers, json={})

    return {route for route in EVERY_ROUTE if answer(route).status_code == status}


def test_neither_a_visitor_nor_a_session_cookie_nor_a_wrong_key_gets_in(app, admin, api):
    keys.revoke(keys.active()[0].id)

    assert refused(app.test_client(), 401) == EVERY_ROUTE - OPEN
    assert refused(admin.client, 401) == EVERY_ROUTE - OPEN
    assert refused(admin.client, 401, api.key) == EVERY_ROUTE - OPEN


def test_a_send_key_can_only_send_and_a_full_key_can_do_all(app):
    client, send, full = app.test_client(), keys.add("Cron", "send"), keys.add("Host")

    assert refused(client, 403, send) == EVERY_ROUTE - OPEN - SENDING
    assert refused(client, 401, send) == refused(client, 401, full) == set()
    assert refused(client, 403, full) == set()


@pytest.mark.parametrize(
    "header", ["", "Bearer", "Bearer é", "Basic {key}", "{key}", "Bearer {key}0"]
)
def test_a_refusal_says_how_to_authenticate(api, header):
    response = api.get("/log", headers={"Authorization": header.format(key=api.key)})

    assert "key" in problem(response, 401)
    assert response.headers["WWW-Authenticate"].startswith("Bearer")


def test_the_header_may_have_any_case_and_stray_spaces(api):
    assert api.get("/log", headers={"Authorization": f"bearer  {api.key} "}).status_code == 200


def test_each_key_has_its_own_rate_limit_which_a_second_resets(make_app, clock):
    app = make_app(NOTICEBAR_API_REQUESTS_PER_SECOND=2)
    busy, other = Api(app), Api(app)

    assert [busy.send().status_code for _ in range(2)] == [201, 201]
    over = busy.send()

    assert "limit of 2 requests a second" in problem(over, 429)
    assert len(other.notices()["items"]) == 2
    clock.advance(seconds=int(over.headers["Retry-After"]))
    assert busy.send().status_code == 201
