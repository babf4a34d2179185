import pytest
from bs4 import BeautifulSoup
from pydantic import ValidationError

from noticebar.broadcasts import bar, store
from noticebar.core.rendering import in_locale
from noticebar.live import state
from tests.support.broadcasts import publish
from tests.support.databases import only_on
from tests.support.live import Socket

LOCALES = ["en", "de", "es", "fr", "pt-BR", "ja", "zh-Hans", "ar"]
TRANSLATIONS = {
    "DE": {"title": "Wartung", "message": "*Heute*"},
    "pt-br": {"title": "Manutenção"},
    "zh_Hans": {"title": "维护"},
    "he": {"title": "תחזוקה"},
}


def bar_in(app, locale):
    with app.test_request_context(), in_locale(locale):
        return BeautifulSoup(bar.bar_in_page(None), "html.parser").section


@pytest.mark.parametrize(
    ("locale", "title", "language", "message"),
    [
        ("de_AT", "Wartung", "de", "Heute"),
        ("pt", "Manutenção", "pt-BR", "Tonight"),
        ("zh_TW", "Upgrade", None, "Tonight"),
        ("he", "תחזוקה", "he", "Tonight"),
    ],
)
def test_a_reader_gets_the_closest_translation(app, locale, title, language, message):
    publish(message="Tonight", audience="everyone", translations=TRANSLATIONS)

    shown = bar_in(app, locale)

    isolated = shown.select_one(".nb-broadcast__title bdi")
    assert (isolated.text, isolated.get("lang")) == (title, language)
    assert shown.select_one(".nb-broadcast__message bdi").text == message
    assert shown["dir"] == ("rtl" if locale == "he" else "ltr")


@only_on("sqlite")
def test_a_title_cannot_close_the_isolate_around_it(app):
    publish("a\u2069\u202eb", audience="everyone")

    assert bar_in(app, "en").bdi.text == "\u2068a\u202eb\u2069"


@pytest.mark.parametrize(
    "wrong",
    [
        {"German": {"title": "Wartung"}},
        {"de": {"title": "a"}, "DE": {"title": "b"}},
        {"de": {"message": "Heute"}},
        {"de": {"title": "\u200b"}},
        {"de": {"title": "a", "body": "b"}},
        {"de": "Wartung"},
    ],
)
def test_a_translation_that_nobody_would_get_is_refused(wrong):
    with pytest.raises(ValidationError, match="translations"):
        store.NewBroadcast(title="Upgrade", translations=wrong)


@only_on("sqlite")
def test_sockets_in_eight_languages_cost_eight_renderings(live_site, monkeypatch):
    sockets = {
        (user, locale): Socket(live_site.connect(user, query=f"?locale={locale}"))
        for user in ("ada", "grace", "admin")
        for locale in LOCALES
    }
    rendered, render = [], state.bar_regions
    monkeypatch.setattr(state, "bar_regions", lambda it: rendered.append(it) or render(it))

    publish(translations={locale: {"title": locale} for locale in LOCALES})

    assert all(socket.next().broadcasts == [locale] for (_, locale), socket in sockets.items())
    assert len(rendered) == 8
