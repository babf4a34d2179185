import re

import pytest
from bs4 import BeautifulSoup

from noticebar import notify
from noticebar.channels.email.unsubscribe import token_for
from noticebar.deliveries.planning import send_now
from noticebar.preferences.store import preferences_of
from tests.support.apps import HELLO, html
from tests.support.databases import only_on
from tests.support.mail import SITE, prefer, save_profile, work_after

pytestmark = only_on("sqlite")
TRICK = "<img src=x onerror=alert(1)>{{7*7}}"
ONE_CLICK = {"List-Unsubscribe": "One-Click"}


@pytest.fixture
def app(make_app, mail_server, clock, tmp_path):
    kinds = tmp_path / "templates/noticebar/kinds"
    kinds.mkdir(parents=True)
    (kinds / "approval.html").write_text(
        '{% set title = "Approve it" %}'
        '{% set actions = [{"label": "Approve", "url": "/approve", "method": "post"}] %}'
        '<p>See <a href="/rules?a=1&amp;b=2">the rules</a></p><p>by</p>'
        '{{ noticebar.local_time(notice.created_at) }} <a href="{{ data.link }}">.</a>'
    )
    config = mail_server.config() | {"NOTICEBAR_TEMPLATES_DIR": tmp_path / "templates"}
    return make_app(**config, WTF_CSRF_ENABLED=True)


def digest(mail_server, user_id="ada"):
    assert send_now(user_id) == 1
    return mail_server.mails()[-1]


def links(mail):
    in_html = [a["href"] for a in BeautifulSoup(mail.html, "html.parser").select("a[href]")]
    assert set(in_html) == set(re.findall(r"https?://[^\s)]+", mail.text))
    return in_html


def mail_choices(user_id="ada"):
    return {name: each.email for name, each in preferences_of(user_id).categories.items()}


def test_a_null_title_does_not_print_in_the_subject(app, mail_server):
    notify("ada", "message", {"title": None, "body": "Done"})
    digest(mail_server)

    assert mail_server.subjects() == ["Notice"]


def test_users_text_stays_text(app, mail_server):
    data = {"userName": "Eve &amp; co", "projectName": TRICK, "projectId": "7", "token": "t"}
    notify("ada", "notification_project_invite", data)
    mail = digest(mail_server)

    page = BeautifulSoup(mail.html, "html.parser")
    for form in (mail.subject, mail.text, page.body.text):
        assert f"Eve &amp; co invited you to {TRICK}" in form
    assert not page.select("img")


@pytest.mark.parametrize(
    "title",
    [
        "Hi\r\nBcc: eve@example.org",
        "Hi\u2028Bcc: eve@example.org\x85",
        "=?utf-8?q?Hi=0D=0ABcc:_eve@example.org?=",
        "Zoë 🦉 " * 12,
    ],
)
def test_a_title_stays_inside_the_subject(title, app, mail_server):
    notify("ada", "message", {"title": title})
    mail = digest(mail_server)

    assert mail.subject == " ".join(title.split())
    assert "Bcc" not in mail.message
    assert mail_server.offered[0].isascii()
    assert mail_server.recipients == ["ada@example.org"]


def test_a_message_keeps_its_lines(app, mail_server):
    notify("ada", "message", {"title": "Build failed", "body": "one <br>\r\ntwo\n\nthree"})
    mail = digest(mail_server)

    assert "one &lt;br&gt;<br>two<br><br>three" in mail.html
    assert "  one <br>\r\n  two\r\n\r\n  three" in mail.text


def test_the_largest_payloads_make_a_mail_that_is_not_clipped(app, mail_server):
    for _ in range(21):
        notify("ada", "message", {"title": "T" * 5_000, "body": "word " * 10_000})
    mail = digest(mail_server)

    assert len(mail.html.encode()) < 100_000
    assert max(map(len, mail_server.offered[0].splitlines())) <= 998


def test_a_kinds_links_times_and_buttons_are_made_fit_for_mail(app, mail_server):
    prefer("ada", timezone="Asia/Tokyo")
    notify("ada", "approval", {"link": "javascript:alert(1)"})
    mail = digest(mail_server)

    assert f"See the rules ({SITE}/rules?a=1&b=2) by 4 Mar 2031, 21:00 JST" in mail.text
    assert f"Approve: {SITE}/notifications\n" in mail.text.replace("\r", "")
    assert all(link.startswith(SITE) for link in links(mail))


def test_links_come_from_the_public_url_and_keep_its_path(make_app, mail_server, clock):
    site = "https://example.org/tools/notices"
    app = make_app(**mail_server.config() | {"NOTICEBAR_PUBLIC_URL": site + "/"})
    notify("ada", "message", HELLO)
    with app.test_request_context(base_url="http://forged.example"):
        mail = digest(mail_server)

    assert links(mail) == [
        f"{site}/notifications",
        f"{site}/notifications/preferences",
        f"{site}/unsubscribe/{token_for('ada')}",
    ]


@pytest.mark.parametrize(
    ("given", "valid"),
    [
        ("/files/Q1 report.pdf", f"{SITE}/files/Q1%20report.pdf"),
        ("/é?q=100% <b>&r=%2F#a b", f"{SITE}/%C3%A9?q=100%25%20%3Cb%3E&r=%2F#a%20b"),
        ("https://Faß.example:8443/[1]", "https://xn--fa-hia.example:8443/%5B1%5D"),
        ("http://[::1]:8000/a", "http://[::1]:8000/a"),
        ("tel:+1 555", "tel:+1%20555"),
    ],
)
def test_links_are_valid_urls_in_both_parts(given, valid, app, mail_server):
    notify("ada", "message", HELLO | {"url": given}), notify("ada", "approval", {"link": given})
    mail = digest(mail_server)

    assert mail.text.count(valid) == 2
    assert len(BeautifulSoup(mail.html, "html.parser").find_all("a", href=valid)) == 2


def test_a_link_that_cannot_be_made_valid_costs_no_mail(app, mail_server):
    notify("ada", "message", HELLO | {"url": "https://[oops/"})
    notify("ada", "message", HELLO | {"url": "https://ü..example/"})

    assert all(link.startswith(SITE) for link in links(digest(mail_server)))


def test_a_site_with_an_international_name_gets_links_in_ascii(make_app, mail_server):
    make_app(**mail_server.config() | {"NOTICEBAR_PUBLIC_URL": "https://bücher.example/für uns"})
    notify("ada", "message", HELLO | {"url": "/a"})
    mail, site = digest(mail_server), "https://xn--bcher-kva.example"

    assert links(mail)[:2] == [f"{site}/a", f"{site}/f%C3%BCr%20uns/notifications"]
    assert mail.message["List-Unsubscribe"] == f"<{links(mail)[-1]}>"


def test_a_group_that_only_mail_can_show_lists_its_latest_events(app, mail_server):
    prefer("ada", in_app=False)
    for number in range(7):
        reply = {"title": f"Reply {number}", "body": f"Body {number}", "url": f"/r/{number}"}
        notify("ada", "message", reply, group_key="thread")
    mail = digest(mail_server)

    for form in (mail.text, mail.html.partition("<body")[2]):
        for pattern in (r"Reply (\d)", r"Body (\d)", r"/r/(\d)"):
            assert re.findall(pattern, form) == list("65432")
        assert "and 2 earlier" in form


def test_a_subject_is_cut_between_whole_characters(app, mail_server):
    notify("ada", "message", {"title": "x" * 88 + "🇫🇷🇫🇷"})

    assert digest(mail_server).subject == "x" * 88 + "…"


def test_a_scanner_that_fetches_every_link_changes_nothing(ada, mail_server):
    notify("ada", "message", HELLO | {"url": "/"}), notify("ada", "approval", {"link": "/"})
    before = mail_choices()

    answers = {
        ada.client.get(link.removeprefix(SITE)).status_code for link in links(digest(mail_server))
    }
    assert 200 in answers
    assert (mail_choices(), len(ada.unread())) == (before, 2)


def test_one_click_unsubscribes_with_no_session_or_token(app, clock, mail_server):
    user_id = "a-rather-long-id/" + "".join(map(str, range(100)))
    save_profile(user_id, email="ada@example.org")
    notify(user_id, "message", HELLO)
    mail = digest(mail_server, user_id)
    url = re.search(rb"\r\nList-Unsubscribe: <(https://\S+)>\r\n", mail_server.offered[0])[1]
    assert mail.message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    notify(user_id, "message", HELLO)

    response = app.test_client().post(url.decode(), data=ONE_CLICK)
    assert response.status_code == 200
    assert set(mail_choices(user_id).values()) == {"off"}
    assert set(mail_choices("grace").values()) == {"daily"}
    assert work_after(clock, days=8) == 0


def test_unsubscribing_can_be_undone_to_the_earlier_choices(app):
    prefer("ada", email="weekly"), prefer("ada", email="off", category="invitations")
    before, client = mail_choices(), app.test_client()
    form = html(client.post(f"/unsubscribe/{token_for('ada')}")).select_one(".nb-empty form")

    assert "E-mail is on again" in client.post(form["action"]).text
    assert mail_choices() == before


def test_after_a_mail_clients_one_click_the_link_offers_the_way_back(app):
    prefer("ada", email="weekly"), prefer("ada", email="off", category="invitations")
    before, client, url = mail_choices(), app.test_client(), f"/unsubscribe/{token_for('ada')}"
    client.post(url, data=ONE_CLICK), client.post(url, data=ONE_CLICK)

    client.post(html(client.get(url)).select_one(".nb-empty form")["action"])
    assert mail_choices() == before


def test_undoing_a_second_unsubscription_goes_back_to_just_before_it(app):
    client, url = app.test_client(), f"/unsubscribe/{token_for('ada')}"
    client.post(url)
    prefer("ada", email="weekly")
    before = mail_choices()

    client.post(url), client.post(f"{url}/undo")
    assert mail_choices() == before


def test_with_no_earlier_choice_to_go_back_to_the_link_turns_all_mail_on(make_app, mail_server):
    client = make_app(**mail_server.config(), NOTICEBAR_DEFAULT_EMAIL="off").test_client()

    client.post(f"/unsubscribe/{token_for('ada')}/undo")
    assert set(mail_choices().values()) == {"daily"}


def test_a_changed_link_does_nothing(app):
    forged = token_for("grace").split(".")[0] + "." + token_for("ada").split(".")[1]
    for token in (forged, token_for("ada")[:-4], "%00", "é"):
        response = app.test_client().post(f"/unsubscribe/{token}", data=ONE_CLICK)
        assert (response.status_code, "does not work" in response.text) == (404, True)
    assert "off" not in {*mail_choices().values(), *mail_choices("grace").values()}


def test_a_link_outlives_a_rotation_of_the_secret_key(app):
    url = f"/unsubscribe/{token_for('ada')}"
    app.config.update(SECRET_KEY="new", SECRET_KEY_FALLBACKS=[app.secret_key])

    assert app.test_client().post(url).status_code == 200
