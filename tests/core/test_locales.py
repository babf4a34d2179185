import pytest

from noticebar.core.bidi import isolated
from noticebar.core.locales import closest, locale_named

OURS = ["ar", "de", "en", "es", "fr", "ja", "pt_BR", "zh_Hans"]


@pytest.mark.parametrize(
    ("typed", "catalogue"),
    [
        *(
            (typed, "de")
            for typed in ("de-AT", "de_at", "DE", " de_DE.UTF-8", "de-ZZ-u-co-phonebk")
        ),
        *((typed, "pt_BR") for typed in ("pt", "pt-br", "pt-PT")),
        *((typed, "zh_Hans") for typed in ("zh", "zh-CN", "zh-hans", "zh-SG")),
        ("es-419", "es"),
        *((typed, None) for typed in ("zh-TW", "zh-HK", "zh-Hant", "he")),
    ],
)
def test_a_language_finds_its_catalogue_however_it_is_spelt(typed, catalogue):
    assert next(iter(closest(locale_named(typed), OURS)), None) == catalogue


@pytest.mark.parametrize("typed", ["", None, "xx", "../en", "*", "e" * 999, "<b>"])
def test_what_names_no_language_is_none(typed):
    assert locale_named(typed) is None


def test_the_same_territory_comes_first_then_the_plain_language():
    assert closest("de_AT", ["de_CH", "de", "de_AT"]) == ["de_AT", "de", "de_CH"]
    assert closest("de", ["de_CH", "de"]) == ["de", "de_CH"]


def test_only_text_that_runs_the_other_way_is_isolated():
    assert (isolated("Ada", "ltr"), isolated("דנה", "rtl")) == ("Ada", "דנה")
    assert isolated("דנה", "ltr") == "\u2068דנה\u2069"
    assert isolated("Ada", "rtl") == "\u2068Ada\u2069"


def test_text_cannot_break_out_of_its_isolate():
    assert isolated("\u2069\u202eabc\u2067", "ltr") == "\u2068\u202eabc\u2067\u2069\u2069"
