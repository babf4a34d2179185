"""The API keeps its own manners inside a host, and leaves the host its own."""

import pytest
from flask.json.provider import DefaultJSONProvider
from flask_wtf import CSRFProtect
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from noticebar.notices import listing
from tests.support.api import Api, problem
from tests.support.databases import only_on

pytestmark = only_on("sqlite")


class Envelope(DefaultJSONProvider):
    def response(self, value):
        return super().response({"envelope": value})

    def loads(self, text, **options):
        return super().loads(text, **options)["envelope"]


@pytest.fixture
def api(make_app):
    app = make_app(
        url_prefix="/noticebar",
        TESTING=False,
        WTF_CSRF_ENABLED=True,
        TRAP_HTTP_EXCEPTIONS=True,
        MAX_CONTENT_LENGTH=10,
    )
    CSRFProtect(app)
    app.json = Envelope(app)
    for caught in (400, 401, 403, 404, 405, 413, 415, 422, 500, Exception):
        app.register_error_handler(caught, lambda _error: ("The host's page", 418))
    app.add_url_rule("/api/v1/notices", "own", lambda: {"own": True})
    return Api(app, prefix="/noticebar")


def test_every_error_is_a_problem_whatever_handlers_the_host_has(api, monkeypatch, caplog):
    for path in ("", "/", "/nothing", "/notices/", "//notices", "/users/a/b/notices", "/%0A"):
        problem(api.get(path), 404)
    for method in ("GET", "OPTIONS", "TRACE"):
        problem(api.call(method, "/notices"), 405)
    assert api.delete("/users/ada/notices").headers["Allow"] == "GET"
    problem(api.post("/notices", "{"), 400)
    problem(api.get("/log", headers={"Authorization": ""}), 401)
    problem(api.post("/notices", " " * 2**21), 413)
    problem(api.post("/notices", "{}", content_type="text/plain"), 415)
    problem(api.post("/notices", {}), 422)

    monkeypatch.setattr(listing, "page", None)
    assert "NoneType" not in problem(api.get("/users/ada/notices"), 500)
    assert "NoneType" in caplog.text


def test_the_hosts_csrf_check_json_provider_and_size_limit_do_not_apply(api):
    assert api.post("/notices", {"user_id": "ada", "data": {"z": 1, "a": 2}}).status_code == 201
    assert list(api.notices()["items"][0]["data"]) == ["z", "a"]
    assert api.call("HEAD", "/users/ada/notices").headers["Cache-Control"] == "no-store"


def test_the_hosts_own_routes_and_errors_stay_its_own(api):
    assert api.client.get("/api/v1/notices").text == '{"envelope":{"own":true}}\n'
    for path in ("/api/v1/nothing", "/noticebar/nothing", "/noticebar/api/v10"):
        assert api.client.get(path).text == "The host's page"


def test_it_works_and_describes_itself_under_a_sub_path(app):
    app.wsgi_app = DispatcherMiddleware(None, {"/tools/notices": app.wsgi_app})
    api = Api(app, prefix="/tools/notices")
    api.send("team/7")

    assert len(api.notices("team/7")["items"]) == 1
    assert api.get("/openapi.json").json["servers"] == [{"url": "/tools/notices/api/v1"}]
