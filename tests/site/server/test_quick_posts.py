import pytest

from noticebar.api import keys
from noticebar.site.server.quick_posts import take_notices_directly
from tests.support.apps import HELLO
from tests.support.databases import only_on

NOTICE = {"user_id": "ada", "data": HELLO, "key": "k"}


@only_on("sqlite")
@pytest.mark.parametrize(
    ("status", "secret", "sent"),
    [
        (200, None, {"json": NOTICE}),
        (401, "nb_unknown", {"json": NOTICE}),
        (413, None, {"json": NOTICE | {"kind": "x" * 2**20}}),
        (415, None, {"data": "user_id=ada"}),
        (422, None, {"json": {"data": HELLO}}),
        (422, None, {"json": NOTICE, "query_string": "force=true"}),
    ],
)
def test_it_answers_as_flasks_route_does_without_going_through_it(site_app, status, secret, sent):
    with site_app.app_context():
        bearer = {"Authorization": f"Bearer {keys.add('Tests')}"}
    routed = []
    site_app.before_request(lambda: routed.append(True))
    client = site_app.test_client()
    client.post("/api/v1/notices", json=NOTICE, headers=bearer)

    def answer():
        headers = {"Authorization": f"Bearer {secret}"} if secret else bearer
        response = client.post("/api/v1/notices", headers=headers, **sent)
        return response.status_code, dict(response.headers), response.text

    by_flask = answer()
    take_notices_directly(site_app)

    assert answer() == by_flask
    assert (by_flask[0], len(routed)) == (status, 2)
