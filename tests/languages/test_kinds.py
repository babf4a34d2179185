"""A kind in the reader's language, with values that cannot reorder its sentence."""

import pytest
from flask_babel import Babel

from noticebar import notify
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.notices.categories import category_label
from noticebar.notices.examples import example_of
from noticebar.notices.kinds import all_kinds, kind_named
from noticebar.notices.wording import render_kind
from tests.support.apps import Person
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.languages import compile_catalogue

pytestmark = only_on("sqlite")
DANA, TITLE = "דנה כהן", "עדכנו את Firefox עכשיו!"
BRACKETS = str.maketrans({"\u2068": "[", "\u2069": "]", "\u2066": "[>", "\u2067": "[<"})


@pytest.fixture
def with_kinds(make_app, tmp_path):
    def make(**sources):
        (tmp_path / "noticebar/kinds").mkdir(parents=True)
        for name, source in sources.items():
            (tmp_path / f"noticebar/kinds/{name}.html").write_text(source)
        compile_catalogue(tmp_path, "pt_BR", {"Exports": "Exportações", "It's done": "Está d'oce"})
        folder = str(tmp_path)
        Babel(make_app(NOTICEBAR_TEMPLATES_DIR=folder, BABEL_TRANSLATION_DIRECTORIES=folder))

    return make


def reading(locale):
    return rendering(runtime(), RenderContext("http://localhost/", locale=locale))


def worded(kind, locale="en", **data):
    with reading(locale):
        return render_kind(example_of(kind_named(kind), data), data)


def marked(text):
    return str(text).translate(BRACKETS)


@pytest.mark.parametrize(
    "source",
    [
        "{{ data.who }} invited you",
        "{% set title %}{{ data.who }} invited you{% endset %}",
        '{% set title = data.who ~ " invited you" %}',
        '{% set title = data.who + " invited you" %}',
        '{% set said = "%s invited you"|format(data.who) %}{{ said|trim }}',
        '{{ "{} invited you".format(data.who) }}',
        '{{ [data.who, "invited you"]|join(" ") }}',
        '{{ _("%(who)s invited you", who=data.who) }}',
        '{{ ngettext("%(who)s invited you", "%(who)s", 1, who=data.who) }}',
        "{% trans who=data.who %}{{ who }} invited you{% endtrans %}",
        '{{ nb_("%(who)s invited you", who=data.who) }}',
        "{% for each in data.all %}{{ each[:7] }}{% endfor %} invited you",
        '{{ data.all[0].split(",")[0]|upper }} invited you',
        "{% macro say() %}{{ caller() }} invited you{% endmacro %}"
        '{% set all = {"say": say} %}{% call all.say() %}{{ data.who }}{% endcall %}',
    ],
)
def test_a_value_is_isolated_however_the_sentence_is_built(with_kinds, source):
    with_kinds(k=source)

    assert marked(worded("k", who=DANA, all=[f"{DANA}, מנהלת"]).title) == f"[{DANA}] invited you"
    assert worded("k", who="DANA CO", all=["DANA CO, boss"]).title == "DANA CO invited you"


def test_attributes_links_and_comparisons_see_values_unchanged(with_kinds):
    with_kinds(
        k='{% set title = "Hi" %}{% set url = "/people/" ~ data.who %}'
        '{% set actions = [{"label": "Ask " ~ data.who, "url": "/?" ~ data.who|urlencode}] %}'
        '<a title="> {{ data.who }}">{{ data.who }}</a> &amp; {{ data.who|length }}'
        "{{ data.who == data.same }}"
    )
    wording = worded("k", who="דן", same="דן")

    assert marked(wording.body) == '<a title="> דן">[דן]</a> &amp; 2True'
    assert (wording.url, wording.actions[0].url) == ("/people/דן", "/?%D7%93%D7%9F")
    assert marked(wording.actions[0].label) == "Ask [דן]"


@pytest.mark.parametrize(
    ("source", "locale", "value", "expected"),
    [
        ("{{ data.a }}", "en", TITLE, f"[{TITLE}]"),
        ("{{ data.a }}", "he", DANA, DANA),
        ("{{ data.a }}", "ar", "Done", "Done"),
        ("{{ data.a }}", "ar", "Done!", "[Done!]"),
        ("{{ data.a }}", "en", "דנה\nok\nכהן", "[דנה]\nok\n[כהן]"),
        ("{{ data.a }} دعاك", "ar", "<Ada>", "[&lt;Ada&gt;] دعاك"),
        ("{{ data.a }} دعاك إلى Max", "ar", "x", "[x] دعاك إلى Max"),
        ("{{ data.a }} replied", "en", "\u2069\u202eAda", "[\u202eAda] replied"),
        # An untranslated sentence keeps its own direction.
        ("{{ data.a }} replied.", "he", "Ada", "[>Ada replied.]"),
        ("{{ data.a }} replied", "he", DANA, f"[>[{DANA}] replied]"),
        ('{{ nb_("%(a)s replied", a=data.a) }}', "he", DANA, f"[>[{DANA}] replied]"),
    ],
)
def test_only_what_needs_an_isolate_gets_one(with_kinds, source, locale, value, expected):
    with_kinds(k=source)

    assert marked(worded("k", locale, a=value).title) == expected


def test_the_hosts_gettext_speaks_the_readers_language(with_kinds):
    with_kinds(
        k="""{% set actions = [{"label": _("It's done"), "url": "/"}] %}{{ _("Exports") }}"""
    )
    wording = worded("k", "pt")

    assert (wording.title, wording.actions[0].label) == ("Exportações", "Está d'oce")
    assert worded("k", "en").title == "Exports"


def test_a_file_for_the_language_wins_and_keeps_what_it_does_not_declare(with_kinds):
    base = '{% set level = "error" %}{% set url = "/x" %}{% set title = "Failed" %}Sorry'
    files = {"k": base, "k.de": "Fehler", "k.zh-Hans": "失败", "k.fr": "{% if %}"}
    with_kinds(**files, **{"k.no_card": "No card", "other.de": "A kind"})

    titles = [worded("k", each).title for each in ("de_AT", "zh_CN", "zh_TW", "fr", "no")]
    assert titles == ["Fehler", "失败", "Failed", "Failed", "Failed"]
    german = worded("k", "de")
    assert (german.level, german.url, german.body) == ("error", "/x", "")
    assert [name for name in all_kinds() if "." in name] == ["k.no_card", "other.de"]


def test_a_message_shows_its_closest_translation(app):
    translations = {
        "DE": {"title": "Fertig"},
        "pt-BR": {"title": "Pronto", "body": "Veja"},
        "fr": 1,
    }
    data = {"title": "Done", "body": "See", "translations": translations}

    shown = [worded("message", locale, **data) for locale in ("de_CH", "pt", "fr")]
    assert [(each.title, each.body) for each in shown] == [
        ("Fertig", "See"),
        ("Pronto", "Veja"),
        ("Done", "See"),
    ]


def test_the_manuals_examples_work(with_kinds):
    (kind,), (call,) = (code_blocks("docs/languages.md", each) for each in ("jinja", "python"))
    with_kinds(replies=kind)
    exec(call, {"notify": notify})

    assert worded("replies", who="Ada").body == "One reply"
    (message,) = Person(runtime().app, "7").unread()
    assert worded("message", "de", **message.data).title == "Export fertig"


def test_a_kind_can_name_its_category(with_kinds):
    declared = '{% set category = "out" %}{% set category_label = _("Exports") %}Hi'
    with_kinds(k=declared, **{"k.de": '{% set category_label = "Exporte" %}Hallo'})

    for locale, label in {"pt": "Exportações", "de": "Exporte", "en": "Exports"}.items():
        with reading(locale):
            assert (category_label("out"), category_label("team_news")) == (label, "Team news")
