from datetime import timedelta

import pytest

from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.notices.examples import check
from noticebar.notices.kinds import kind_named
from tests.support.apps import HELLO, Person
from tests.support.databases import only_on
from tests.support.docs import code_blocks

pytestmark = only_on("sqlite")


@pytest.fixture
def with_kinds(make_app, tmp_path):
    """with_kinds(name=source) gives Ada, in an app that has those kinds."""

    def make(config=(), **sources):
        folder = tmp_path / "noticebar/kinds"
        folder.mkdir(parents=True, exist_ok=True)
        for name, source in sources.items():
            (folder / f"{name}.html").write_text(source)
        return Person(make_app(NOTICEBAR_TEMPLATES_DIR=tmp_path, **dict(config)), "ada")

    return make


def banner_titles(person):
    titles = person.page().select("[data-notice-banner] .nb-notice__title")
    return [" ".join(title.text.split()) for title in titles]


def test_the_manuals_kinds_render(with_kinds):
    smallest, declared = code_blocks("docs/kinds.md", "jinja")
    ada = with_kinds(reply=smallest, export_ready=declared)
    notify(ada.id, "reply", {"author": "<b>Grace</b>"})
    notify(ada.id, "export_ready", {"rows": 3})

    export = ada.page().select_one("[data-notice]")
    assert banner_titles(ada) == ["Your export is ready", "<b>Grace</b> replied to your comment"]
    assert (export.strong.text, export.select_one(".nb-button--primary")["href"]) == ("3", "/")
    assert "exports" in runtime().categories()


def test_a_kind_sets_its_own_window(with_kinds, clock):
    ada = with_kinds(quick="{% set window = 60 %}Quick")
    notify(ada.id, "quick", group_key="g")
    clock.advance(seconds=60)

    assert kind_named("quick").window == timedelta(minutes=1)
    assert notify(ada.id, "quick", group_key="g").status == "created"


def test_the_banner_ranks_errors_then_questions_then_the_newest(with_kinds):
    ada = with_kinds(asking="{% set asks = true %}Asking", quiet="{% set banner = false %}Quiet")
    notify(ada.id, "message", {"title": "Broken", "level": " Error"})
    notify(ada.id, "asking")
    notify(ada.id, "message", {"title": "Older"})
    notify(ada.id, "message", {"title": "Newer"})
    notify(ada.id, "quiet")

    assert banner_titles(ada) == ["Broken", "Asking", "Newer"]
    assert ada.unread_count() == 5


def test_a_built_in_kind_can_be_overridden(with_kinds):
    ada = with_kinds(message="Ours: {{ data.title }}")
    notify(ada.id, "message", HELLO)

    assert banner_titles(ada) == ["Ours: Hello"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{% if %}", "cannot be used"),
        ("{% set category = data.category %}Hi", "must be constants"),
        ("{{ 1 // data.zero }}", "ZeroDivisionError"),
        ("{{ data.missing }}", "missing"),
        ("{{ data.nothing }}", "null"),
    ],
)
def test_a_faulty_kind_is_shown_plainly_and_logged(with_kinds, caplog, source, cause):
    ada = with_kinds({"TESTING": False}, team_news=source)
    notify(ada.id, "team_news", {"zero": 0, "nothing": None})

    assert banner_titles(ada) == ["Team news"]
    assert cause in caplog.text


def test_a_post_button_never_takes_the_csrf_token_off_the_site(with_kinds):
    ada = with_kinds(
        ask='{% set actions = [{"label": "Go", "url": data.url, "method": "post"}] %}Ask'
    )
    for url in ("https://example.org/", "//example.org", "/local"):
        notify(ada.id, "ask", {"url": url})

    assert [form["action"] for form in ada.page().select("[data-nb-needs-token]")] == ["/local"]


def test_in_debug_mode_a_new_kind_needs_no_restart(with_kinds, tmp_path):
    ada = with_kinds({"TEMPLATES_AUTO_RELOAD": True, "TESTING": False})
    notify(ada.id, "late")
    (tmp_path / "noticebar/kinds/late.html").write_text("Just written")

    assert banner_titles(ada) == ["Just written"]


@pytest.mark.parametrize(
    "source",
    [
        "{% set title = data.a %}Body",
        '{% set title = data.get("absent") %}Body',
        "{% set title = notice.key %}Body",
        '{{ "Hi " ~ data.a }}',
        '{{ "Hi %s" % data.a }}',
        '{{ "Hi {}".format(data["a"]) }}',
        "{{ data.a|upper }}",
        "{{ data.list|join }}",
        "{{ data.list }}",
        '{{ "Hi " ~ data.nested.a }}',
        '{{ "Hi " ~ notice.data.a }}',
        '{% set actions = [{"label": data.a, "url": "/"}] %}Hi',
    ],
)
def test_a_null_never_prints(with_kinds, source):
    ada = with_kinds({"TESTING": False}, team_news=source)
    notify(ada.id, "team_news", {"a": None, "list": [1, None], "nested": {"a": None}})

    assert banner_titles(ada) == ["Team news"]


def test_a_null_can_be_tested_and_replaced(with_kinds):
    ada = with_kinds(
        k='{{ data.a is none }} {{ data.a == none }} {{ data.a or "or" }} {{ data.a|default("d") }}'
        ' {{ url_for("noticebar.centre.index", category=data.a) }}'
    )
    notify(ada.id, "k", {"a": None})

    assert banner_titles(ada) == ["True True or d /notifications"]


def test_a_null_title_is_as_no_title(ada):
    notify(ada.id, "message", {"title": None, "body": "Done"})

    assert banner_titles(ada) == ["Notice"]
    assert "Done" in ada.page().select_one("[data-notice]").text


def test_a_payloads_own_keys_come_before_a_dicts_methods(with_kinds):
    ada = with_kinds(
        cart="{{ data.items }} {{ data.order.values }} {{ 'has' if data.keys else 'lacks' }} "
        "{% for key, value in data.order.items() %}{{ key }}{% endfor %}"
    )
    notify(ada.id, "cart", {"items": 3, "order": {"values": 4}})

    assert banner_titles(ada) == ["3 4 lacks values"]


@pytest.mark.parametrize(
    ("kind", "data", "hint"),
    [
        ("mesage", HELLO, "did you mean 'message'"),
        ("message", {"titel": "Hi"}, "did you mean 'title'"),
        ("message", {"title": "Hi", "bdy": "Text"}, "did you mean 'body'"),
        ("message", {"heading": "Hi"}, "title"),
    ],
)
def test_a_misspelling_is_named(app, kind, data, hint):
    with pytest.raises(ValueError, match=hint):
        check(kind, data)


def test_a_payload_may_carry_more_than_its_kind_shows(ada):
    assert notify(ada.id, "message", {"title": "Hi", "order_id": 7}).status == "created"
