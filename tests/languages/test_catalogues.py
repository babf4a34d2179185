"""The catalogues that Noticebar comes with, and a host's own over them."""

from io import BytesIO

import pytest
from babel.messages import Catalog
from babel.messages.pofile import read_po

from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.core.translation import _, ngettext
from scripts import catalogues
from tests.support.databases import only_on
from tests.support.docs import code_blocks


@pytest.fixture(scope="module")
def template():
    return catalogues.extracted()


@pytest.mark.parametrize("locale", catalogues.LOCALES)
def test_each_catalogue_is_complete_and_current(template, locale):
    catalogue = catalogues.read(catalogues.path_of(locale))

    assert catalogue.plural_forms == Catalog(locale).plural_forms
    assert catalogues.faults_of(catalogue, template)[:20] == [], "Run `make catalogues`."


def test_the_template_is_current(template):
    assert {each.id for each in catalogues.read(catalogues.TEMPLATE)} == {
        each.id for each in template
    }, "Run `make catalogues`."


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ("", "missing"),
        ('{id}msgstr[0] "%(who)s"\nmsgstr[1] ""', "missing"),
        ('#, fuzzy\n{id}msgstr[0] "%(who)s"\nmsgstr[1] "%(who)s %(num)s"', "fuzzy"),
        ('{id}msgstr[0] "%(wer)s"\nmsgstr[1] "%(who)s %(num)s"', "placeholders"),
        ('{id}msgstr[0] "%(who)s"\nmsgstr[1] "%(who)s"', "placeholders"),
        ('{id}msgstr[0] "%(who)s 5 %"\nmsgstr[1] "%(who)s %(num)s"', "placeholders"),
        (
            '{id}msgstr[0] "%(who)s"\nmsgstr[1] "%(who)s %(num)s"\n\nmsgid "Old"\nmsgstr "Alt"',
            "stale",
        ),
    ],
)
def test_a_faulty_entry_is_found(entry, fault):
    template = Catalog()
    template.add(("%(who)s: one", "%(who)s: %(num)s"))
    source = entry.format(id='msgid "%(who)s: one"\nmsgid_plural "%(who)s: %(num)s"\n')

    (found,) = catalogues.faults_of(read_po(BytesIO(source.encode()), "de"), template)
    assert found.startswith(fault)


@pytest.fixture
def with_catalogue(make_app, tmp_path):
    def make(locale, source, **config):
        (tmp_path / locale / "LC_MESSAGES").mkdir(parents=True)
        (tmp_path / locale / "LC_MESSAGES/noticebar.po").write_bytes(source.encode())
        make_app(NOTICEBAR_TRANSLATIONS_DIR=tmp_path, **config)

    return make


def said(locale, message, **values):
    with rendering(runtime(), RenderContext("http://localhost/", locale=locale)):
        return _(message, **values)


@only_on("sqlite")
def test_a_host_corrects_one_entry_and_keeps_the_rest(with_catalogue):
    (correction,) = code_blocks("docs/languages.md", "po")
    with_catalogue("de", "\ufeff" + correction.replace("\n", "\r\n"))

    assert said("de_AT", "Notifications") == "Mitteilungen für Sie"
    assert said("de", "just now") == catalogues.read(catalogues.path_of("de"))["just now"].string


@only_on("sqlite")
def test_a_host_adds_a_language_whose_plural_rule_needs_no_header(with_catalogue):
    forms = ["plik", "pliki", "plików"]
    entry = "".join(f'msgstr[{index}] "{form}"\n' for index, form in enumerate(forms))
    with_catalogue("pl", f'msgid "file"\nmsgid_plural "files"\n{entry}')

    with rendering(runtime(), RenderContext("http://localhost/", locale="pl")):
        assert [ngettext("file", "files", count) for count in (1, 22, 5)] == forms


@only_on("sqlite")
def test_a_hosts_entry_with_a_wrong_placeholder_is_left_out_and_logged(with_catalogue, caplog):
    with_catalogue("nl", 'msgid "Use %(zone)s"\nmsgstr "Gebruik %(zoon)s"\n')

    assert said("nl", "Use %(zone)s", zone="UTC") == "Use UTC"
    assert "'Use %(zone)s' is left out" in caplog.text


@only_on("sqlite")
def test_a_language_with_no_catalogue_gets_the_default_languages_words(with_catalogue):
    with_catalogue("nl", 'msgid "Saved"\nmsgstr "Opgeslagen"\n', NOTICEBAR_DEFAULT_LOCALE="nl")

    assert [said(locale, "Saved") for locale in ("fy", "en_US")] == ["Opgeslagen", "Saved"]
