"""Page, push, click and mail agree, in a real browser."""

import pytest
from playwright.sync_api import expect

from noticebar import notify
from scripts import catalogues
from tests.support.browser import open_tab, wait_until_live
from tests.support.databases import only_on
from tests.support.mail import prefer, work_after

pytestmark = only_on("sqlite")
TITLES = "[data-notice-banner] .nb-notice__title"
LEFT_OF = """(element, word) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
  while (!walker.nextNode().data.includes(word));
  range.setStart(walker.currentNode, walker.currentNode.data.indexOf(word));
  range.setEnd(walker.currentNode, range.startOffset + word.length);
  return range.getBoundingClientRect().left;
}"""


@pytest.fixture
def tab_in(babel_app, serve_here, new_device):
    """tab_in("es") opens one more of Ada's tabs."""
    site, device = serve_here(babel_app), new_device()
    device.request.get(f"{site.url}/as/ada")

    def open_in(locale):
        tab = open_tab(device, f"{site.url}/?lang={locale}")
        wait_until_live(tab)
        return tab

    return open_in


def test_a_hosts_kind_is_spanish_in_the_page_a_push_a_click_and_its_mail(
    tab_in, clock, mail_server
):
    prefer("ada", email="daily")
    for who in ("Alan", "Barbara", "Charles"):
        notify("ada", "replies", {"who": who})
    tab = tab_in("es")
    assert "Charles respondió" in tab.request.get(tab.url).text()

    notify("ada", "replies", {"who": "Grace"})
    expect(tab.locator(TITLES).first).to_have_text("Grace respondió")

    with tab.expect_response("**/dismiss") as click:
        tab.locator("[data-notice-banner] form[action$='/dismiss'] button").first.click()
    assert "Alan respondió" in click.value.text()
    expect(tab.locator(TITLES).last).to_have_text("Alan respondió")

    assert work_after(clock, days=1) == 1
    (mail,) = mail_server.mails()
    assert "Alan respondió" in mail.text
    assert "Una respuesta" in mail.html
    assert 'lang="es" dir="ltr"' in mail.html


def test_two_tabs_of_one_user_each_keep_their_language(tab_in):
    spanish, english = tab_in("es"), tab_in("en")
    for _event in range(2):
        notify("ada", "replies", {"who": "Grace"}, group_key="thread")

    expect(spanish.locator("[data-notice-banner]")).to_contain_text("2 respuestas")
    expect(english.locator("[data-notice-banner]")).to_contain_text("2 replies")
    spanish.locator("[data-nb-popover]").click()
    expect(spanish.locator(".nb-popover")).to_contain_text("Grace respondió")


def test_a_tab_follows_a_page_that_its_host_swaps_in(tab_in):
    tab = tab_in("en")
    with tab.expect_response("**/live/words"):
        tab.evaluate(
            """fetch("/?lang=es").then((answer) => answer.text()).then((text) => {
                const { body } = new DOMParser().parseFromString(text, "text/html");
                document.body.replaceWith(body);
            })"""
        )
    notify("ada", "replies", {"who": "Grace"})

    expect(tab.locator(TITLES)).to_have_text("Grace respondió")


def test_arabic_has_its_plural_forms_on_the_server_and_in_the_script(tab_in):
    message = catalogues.read(catalogues.path_of("ar"))["%(num)s new notice. Latest: %(title)s"]
    tab = tab_in("ar")
    words = tab.locator("[data-nb-words]").get_attribute("src").replace("times.js", "words.js")
    form_of = {1: 1, 2: 2, 3: 3, 11: 4, 100: 5}

    for count, form in form_of.items():
        said = tab.evaluate(f"import('{words}').then((m) => m.words.newNotices({count}, 'س'))")
        expected = message.string[form] % {"num": count, "title": "س"}
        assert said.replace("\u2068", "").replace("\u2069", "") == expected
    assert len({message.string[form] for form in (1, 2, 3, 4, 5)}) >= 4


def test_the_arabic_bell_counts_in_each_plural_form(tab_in):
    tab = tab_in("ar")
    message = catalogues.read(catalogues.path_of("ar"))["Notifications, %(num)s unread"]
    sent = 0

    for count, form in {1: 1, 2: 2, 3: 3, 11: 4, 100: 5}.items():
        for _each in range(count - sent):
            notify("ada", "message", {"title": "س"})
        sent = count
        expect(tab.locator("[data-nb-popover]")).to_have_accessible_name(
            message.string[form] % {"num": count}
        )


@pytest.mark.parametrize("locale", ["en", "he"])
def test_an_inviter_with_a_hebrew_name_still_comes_first(tab_in, locale):
    data = {"userName": "דנה כהן", "projectName": "3 ספרים", "token": "t"}
    notify("ada", "notification_project_invite", data)
    title = tab_in(locale).locator(TITLES)

    places = [title.evaluate(LEFT_OF, word) for word in ("כהן", "דנה", "invited", "ספרים", "3")]
    assert places == sorted(places)


def test_a_tab_is_sent_no_other_languages_strings(tab_in):
    tab = tab_in("de")
    loaded = tab.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    received = "".join(tab.request.get(url).text() for url in [tab.url, *loaded])

    for locale in catalogues.LOCALES:
        text = catalogues.read(catalogues.path_of(locale))["Offline. Reconnecting…"].string
        assert (text in received) == (locale == "de"), locale
