import time

import jwt
import pytest

from noticebar import notify
from noticebar.core import assets
from noticebar.core.settings import SetupError
from noticebar.preferences import store
from tests.support.apps import HELLO, html
from tests.support.databases import only_on
from tests.support.live import Frame, publish

pytestmark = only_on("sqlite")
SECRET, SHOP = "s" * 64, "https://shop.example"


@pytest.fixture
def app(make_app):
    return make_app(
        NOTICEBAR_TOKEN_SECRET=SECRET,
        NOTICEBAR_EMBED_ORIGINS="https://Shop.example:443/, http://localhost:3000",
        WTF_CSRF_ENABLED=True,
    )


def token(sub="ada", secret=SECRET, algorithm="HS256", **claims):
    claims = {"sub": sub, "exp": 4_000_000_000} | claims
    return jwt.encode({k: v for k, v in claims.items() if v is not None}, secret, algorithm)


def headers(token, origin=SHOP):
    return {"X-Noticebar-Token": token, "Origin": origin, "HX-Request": "true"}


def embedded(token, origin=SHOP):
    return {"subprotocols": ["noticebar", token], "origin": origin}


def dismiss(client, notice, **options):
    return client.post(f"/notices/{notice.id}/dismiss", data={"seen": 10**17}, **options)


def test_a_token_reads_and_dismisses_with_no_cookie(app, ada):
    notice, client = notify("ada", "message", HELLO), app.test_client()

    answers = [
        client.get("/live", headers=headers(token())),
        client.get("/notifications", headers=headers(token())),
        dismiss(client, notice, headers=headers(token())),
    ]

    assert Frame(answers[0].text).notices == ["Hello"]
    assert ada.notices() == []
    for answer in answers:
        assert answer.headers["Access-Control-Allow-Origin"] == SHOP
        assert not {"Set-Cookie", "Access-Control-Allow-Credentials"} & set(answer.headers.keys())


def test_a_token_may_name_its_user_by_a_number_and_come_from_a_fast_clock(app):
    notify(7, "message", HELLO)
    soon = time.time() + 30

    answer = app.test_client().get("/live", headers=headers(token(7, iat=soon, nbf=soon, jti=1)))

    assert Frame(answer.text).unread == 1


def test_a_bad_token_gets_nothing_even_beside_a_good_cookie(ada, live_site):
    notice = notify("ada", "message", HELLO)
    bad = {
        "forged": token(secret="t" * 64),
        "unsigned": token(secret=None, algorithm="none"),
        "another algorithm": token(algorithm="HS512"),
        "expired": token(exp=time.time() - 1),
        "not yet valid": token(nbf=time.time() + 600),
        "endless": token(exp=None),
        "infinite": token(exp=float("inf")),
        "huge": token(exp=10**400),
        "for another service": token(aud="billing"),
        "nobody's": token(sub=None),
        "empty": token(sub=""),
        "unstorable": token(sub="a\0"),
        "a list": token(sub=["ada"]),
        "garbage": "a.b.c",
    }
    for name, each in bad.items():
        answer = ada.client.get("/live", headers=headers(each))
        assert (answer.status_code, answer.mimetype) == (401, "text/plain"), name
        assert each not in answer.text
        assert dismiss(ada.client, notice, headers=headers(each)).status_code == 401, name
        assert live_site.refusal("ada", **embedded(each)) == 401, name
    assert ada.unread_count() == 1


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (token(secret="t" * 64), "sign it with HS256"),
        (token(algorithm="HS512"), "sign it with HS256"),
        ("a.b.c", "not a JWT"),
        (token(aud="billing"), "`aud`"),
        (token(nbf=3_900_000_000), "`nbf`"),
        (token(nbf="soon"), "nbf: "),
        (token(exp=1_900_000_000_000), "exp: must be in seconds"),
        (token(exp=1), "expired"),
        (token(tags="org:acme"), "tags: "),
    ],
)
def test_a_refusal_names_what_is_wrong_with_the_token(app, bad, cause):
    answer = app.test_client().get("/live", headers=headers(bad))

    assert (answer.status_code, cause in answer.text) == (401, True), answer.text


def test_another_users_token_gets_nothing_of_this_one(ada):
    notice, graces = notify("ada", "message", HELLO), headers(token("grace"))

    assert Frame(ada.client.get("/live", headers=graces).text).unread == 0
    assert dismiss(ada.client, notice, headers=graces).status_code == 404


def test_a_token_saves_its_own_users_preferences_even_beside_a_cookie(ada):
    graces, path = headers(token("grace")), "/notifications/preferences"
    page = html(ada.client.get(path, headers=graces))
    form = {"shown": page.select_one("[name=shown]")["value"], "timezone": "Asia/Tokyo"}

    answers = [
        ada.client.post(path, data=form, headers=graces),
        ada.client.post(f"{path}/unmute", data={"group": "g"}, headers=graces),
        ada.client.get("/notifications?zone=Europe/Vienna", headers=graces),
    ]

    assert page.html is None
    assert store.preferences_of("grace").timezone == "Asia/Tokyo"
    assert store.preferences_of("ada").timezone != "Asia/Tokyo"
    assert [(each.status_code, "Set-Cookie" in each.headers) for each in answers] == [
        (200, False)
    ] * 3


def test_a_foreign_origin_gets_nothing(app, live_site):
    client = app.test_client()
    for origin in ("https://evil.example", "http://shop.example", f"{SHOP}.evil.example", "null"):
        foreign = headers(token(), origin)
        answers = [
            client.get("/live", headers=foreign),
            client.options("/live", headers={"Origin": origin}),
            client.get(f"/assets/{assets.release()}/js/embed.js", headers=foreign),
        ]
        assert answers[0].status_code == live_site.refusal(**embedded(token(), origin)) == 403
        assert not any("Access-Control-Allow-Origin" in each.headers for each in answers)


def test_a_cookie_never_speaks_for_an_embedding_site(ada, live_site):
    notice = notify("ada", "message", HELLO)
    publish("For all", audience="everyone")
    publish("For users")

    polled = Frame(ada.client.get("/live", headers=headers("none")).text)
    pushed = live_site.socket("ada", **embedded("none")).resync

    for state in (polled, pushed):
        assert (state.regions, state.broadcasts) == ({"bar"}, ["For all"])
    assert live_site.refusal("ada", origin=SHOP) == 403
    assert dismiss(ada.client, notice, headers=headers("none")).status_code == 401
    assert dismiss(ada.client, notice, headers={"Origin": SHOP}).status_code == 400
    assert ada.client.get("/live/csrf", headers=headers("none")).text == ""


def test_a_token_opens_no_admin_page_and_none_of_the_hosts(app, admin):
    admins = headers(token("admin", is_admin=True))
    publish("Secret", audience="admins")

    assert admin.client.get("/admin/broadcasts", headers=admins).status_code == 403
    assert Frame(admin.client.get("/live", headers=admins).text).broadcasts == []
    home = app.test_client().get("/", headers=admins)
    assert "data-unread-count" not in home.text
    assert "Access-Control-Allow-Origin" not in home.headers


def test_a_socket_ends_with_its_token(clock, live_site):
    short = token(exp=clock.after(minutes=5).timestamp())
    socket = live_site.socket(**embedded(short))
    assert socket.connection.subprotocol == "noticebar"

    clock.advance(minutes=5)
    notify("ada", "message", HELLO)

    with pytest.raises(Exception, match="received 4000"):
        socket.next()


def test_with_no_origins_the_embed_is_off(make_app):
    client = make_app(NOTICEBAR_TOKEN_SECRET=SECRET).test_client()

    assert client.get("/embed.js").status_code == 404
    assert client.get("/live", headers={"X-Noticebar-Token": token()}).status_code == 403


def test_with_no_secret_only_visitors_are_served(make_app):
    client = make_app(NOTICEBAR_EMBED_ORIGINS=SHOP).test_client()

    assert client.get("/live", headers=headers("none")).status_code == 200
    assert client.get("/live", headers=headers(token())).status_code == 401


def test_a_short_secret_is_refused_at_start_up(make_app):
    with pytest.raises(SetupError, match="at least 32 characters"):
        make_app(NOTICEBAR_TOKEN_SECRET="s" * 31)
