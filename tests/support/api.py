"""A producer that uses the HTTP API."""

import json
from functools import partialmethod
from urllib.parse import quote

import pytest

from noticebar.api import keys


class Api:
    """api.post("/notices", {...}) gives the response. Other options go to Flask's test client."""

    def __init__(self, app, scope="full", prefix=""):
        self.key = keys.add("Tests", scope)
        self.client, self.root = app.test_client(), f"{prefix}/api/v1"

    def call(self, method, path, body=None, headers=(), **options):
        if isinstance(body, str | bytes):
            options = {"data": body, "content_type": "application/json"} | options
        elif body is not None:
            # Not `json=`, which would go through the app's JSON provider.
            return self.call(method, path, json.dumps(body), headers, **options)
        headers = {"Authorization": f"Bearer {self.key}"} | dict(headers)
        return self.client.open(self.root + path, method=method, headers=headers, **options)

    get = partialmethod(call, "GET")
    post = partialmethod(call, "POST")
    put = partialmethod(call, "PUT")
    patch = partialmethod(call, "PATCH")
    delete = partialmethod(call, "DELETE")

    def send(self, user_id="ada", title="Hello", **fields):
        return self.post("/notices", {"user_id": user_id, "data": {"title": title}} | fields)

    def notices(self, user_id="ada", **query):
        response = self.get(f"/users/{quote(user_id, safe='')}/notices", query_string=query)
        assert response.status_code == 200, response.text
        return json.loads(response.text)


@pytest.fixture
def api(app):
    return Api(app)


def problem(response, status):
    """Check that it is a problem with this status, and give its detail."""
    assert response.status_code == status, response.text
    assert response.headers["Content-Type"] == "application/problem+json"
    body = json.loads(response.text)
    assert (body["status"], body["type"]) == (status, "about:blank")
    return body["detail"]


def wrong_fields(response):
    problem(response, 422)
    return [fault["field"] for fault in json.loads(response.text)["errors"]]
