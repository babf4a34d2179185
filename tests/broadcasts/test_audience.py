import pytest

from noticebar.broadcasts import user_tags
from tests.support.apps import Person
from tests.support.broadcasts import publish

HTMX = {"HX-Request": "true"}


@pytest.mark.parametrize(
    ("user", "audience", "tags"),
    [
        (None, "users", None),
        ("ada", "admins", None),
        (None, "everyone", ["org:acme"]),
        ("ada", "users", ["org:acme"]),
    ],
)
def test_nobody_outside_the_audience_gets_it_by_any_route(
    app, admin, live_site, user, audience, tags
):
    user_tags.save("admin", ["org:acme"])
    user_tags.save("ada", ["org:beta", "org:acm", "ORG:ACME"])
    outsider = Person(app, user).client if user else app.test_client()
    socket = live_site.socket(user)
    secret = publish("Secret", audience=audience, tags=tags)
    # An admin's page comes first, so that the process has the secret in its kept bar.
    assert "Secret" in admin.page().text
    public = publish("Public", audience="everyone")

    pushes = socket.until(lambda frame: "Public" in frame.broadcasts)
    received = [str(frame.message) for frame in [*pushes, live_site.socket(user).resync]]
    for rule in app.url_map.iter_rules():
        if (
            "GET" in rule.methods
            and rule.arguments <= {"broadcast_id"}
            and rule.rule != "/sign-out"
        ):
            path = rule.build(dict.fromkeys(rule.arguments, secret.id))[1]
            received.append(outsider.get(path).text)
    for each in (secret, public):
        answer = outsider.post(f"/broadcasts/{each.id}/dismiss", data={"seen": "0"}, headers=HTMX)
        received.append(answer.text)

    assert sum("Public" in text for text in received) >= 5
    assert [text for text in received if "Secret" in text or secret.id in text] == []
