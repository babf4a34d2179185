"""No text is left unmarked.

The pseudo-language is the English in Greek letters, filed as Greek so that CLDR's words are Greek
too. All data is Greek, so any Latin word that a reader meets did not come from a catalogue.
"""

import ast
import json
import re
from collections import deque
from contextvars import Context
from urllib.parse import urljoin, urlsplit

import pytest
from babel.messages import Catalog
from bs4 import BeautifulSoup
from jinja2 import Environment, nodes
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import HTTPException, NotFound

from noticebar import Actor, notify
from noticebar.core.catalogues import PLACEHOLDER, forms_of
from noticebar.core.folders import TEMPLATES, TRANSLATIONS
from noticebar.core.runtime import runtime
from noticebar.notices.kinds import all_kinds
from noticebar.site.accounts import people
from scripts import catalogues
from tests.support.apps import Person
from tests.support.databases import only_on
from tests.support.forms import HTMX
from tests.support.live import publish
from tests.support.mail import SITE, prefer, work, work_after
from tests.support.site import PASSWORD, csrf_token_in

_GREEK = "αβψδεφγηιξκλμνοπϙρστθωςχυζ"
_LATIN = "abcdefghijklmnopqrstuvwxyz"
TO_GREEK = str.maketrans(_LATIN + _LATIN.upper(), _GREEK + _GREEK.upper())
SPOKEN = [
    "aria-label",
    "aria-description",
    "aria-valuetext",
    "title",
    "placeholder",
    "alt",
    "label",
]
#: What is the same in every language: addresses, paths, ids, abbreviations, and these tests' users.
NAMES = re.compile(
    r"\S*[@/_]\S*|\S*\w[.:]\w\S*|[\w-]*\d[\w-]*|\b[A-Z]+\b"
    r"|\b(Noticebar|Host|Example|English|Grace|admin|ada|message)\b"
)
#: Endpoints that are for programs, or would end the visit.
PASSED_OVER = re.compile(
    r"\.api\b|overleaf|assets|embed|csrf|health|metrics|sign_out|logout|site_languages"
)
ATTRIBUTE = re.compile(r'[a-z]="|data-')
NOT_PROSE = "script, style, code, pre, kbd, [translate=no]"


def pseudo(text):
    parts = re.split(r"(%\(\w+\)s)", text)
    parts[::2] = [part.translate(TO_GREEK) for part in parts[::2]]
    return "".join(parts)


def latin_in(text):
    return {" ".join(text.split())} if re.search("[A-Za-z]{2}", NAMES.sub("", text)) else set()


def texts_of(words):
    return [words] if isinstance(words, str) else [t for w in words.values() for t in texts_of(w)]


def unmarked_in(source):
    page = BeautifulSoup(source, "html.parser")
    for element in page.select(NOT_PROSE):
        element.clear()
    # Such as the names in the language picker.
    for element in page.select("option[lang]:not([lang=el]), bdi[lang]:not([lang=el])"):
        element.clear()
    texts = [*page.stripped_strings]
    texts += [each[name] for name in SPOKEN for each in page.select(f"[{name}]")]
    for each in page.select("[data-nb-words^='{']"):
        words = texts_of(json.loads(each["data-nb-words"])["words"])
        texts += [PLACEHOLDER.sub("", word) for word in words]
    found = set().union(*map(latin_in, texts))
    return found.union(*(unmarked_in(frame["srcdoc"]) for frame in page.select("[srcdoc]")))


@pytest.fixture(scope="module")
def in_pseudo(tmp_path_factory):
    """The settings that make it the default language."""
    folder, catalogue = tmp_path_factory.mktemp("pseudo"), Catalog("el")
    for message in list(catalogues.extracted())[1:]:
        forms = tuple(map(pseudo, forms_of(message.id)))
        catalogue.add(message.id, forms if message.pluralizable else forms[0])
    catalogues.write(catalogue, folder / "el/LC_MESSAGES/noticebar.po")
    return {"NOTICEBAR_TRANSLATIONS_DIR": folder, "NOTICEBAR_DEFAULT_LOCALE": "el"}


class Crawler:
    """Opens every page and link, then presses each button: as htmx, and with its fields filled."""

    def __init__(self, app, client, links=()):
        self.client, self.routes = client, app.url_map.bind("localhost")
        self.unmarked, self.toasts, self._seen = {}, 0, set()
        self._links, self._buttons = deque(links), deque()
        for rule in app.url_map.iter_rules():
            if "GET" in rule.methods and not rule.arguments and not rule.websocket:
                self._links.append(rule.rule)
        self._links.append("/no-such-page" if "site_people" in app.blueprints else "/")

    def run(self):
        while self._links or self._buttons:
            if self._links:
                self._open(self._links.popleft())
            else:
                self._press(*self._buttons.popleft())
        return self

    def _is_new(self, method, url, *details):
        address = urlsplit(url)
        try:
            endpoint = self.routes.match(address.path, method)[0]
        except HTTPException:
            endpoint = address.path
        is_a_page = not PASSED_OVER.search(endpoint)
        key = method, endpoint, re.sub(r"[0-9a-f]{12,}|\d+", "", address.query), *details
        is_new = is_a_page and address.hostname in (None, "localhost") and key not in self._seen
        self._seen.add(key)
        return is_new

    def _open(self, url):
        if urlsplit(url).scheme in ("", "http") and self._is_new("GET", url):
            self._read(url, self.client.get(url))

    def _press(self, url, form, button):
        drawn, filled = MultiDict(), MultiDict()
        for control in [*form.select("input[name], select[name], textarea[name]"), button]:
            kind = control.get("type")
            if not control.get("name") or (
                kind in ("checkbox", "radio") and not control.has_attr("checked")
            ):
                continue
            chosen = control.select_one("[selected]") or control.option or control
            value = chosen.get("value", "on" if kind == "checkbox" else chosen.text)
            drawn.add(control["name"], value)
            typed = {"email": "new@example.org", "hidden": ""}.get(kind, "Κείμενο")
            is_needed = control.has_attr("required") or control["name"] == "title"
            filled.add(control["name"], value or (typed if is_needed else ""))
        self._read(url, self.client.post(url, data=drawn, headers=HTMX))
        if filled != drawn:
            self._read(url, self.client.post(url, data=filled))

    def _read(self, url, response):
        if target := response.location or response.headers.get("HX-Redirect"):
            return self._read(target, self.client.get(target)) if target.startswith("/") else None
        assert response.status_code < 500, url
        text = response.json.get("html", "") if response.is_json else response.text
        if response.mimetype not in ("text/html", "text/plain", "application/json"):
            return None
        if text.startswith("<!doctype html>\n<html lang=en>"):
            # The host's error page, whose reason is ours unless no route matched.
            text = text.partition("</h1>")[2].replace(NotFound.description, "")
        for each in unmarked_in(text):
            self.unmarked.setdefault(each, f"{url} ({response.status_code})")
        page = BeautifulSoup(text, "html.parser")
        self.toasts += len(page.select(".nb-toast"))
        for name in ("href", "hx-get", "src"):
            self._links += [urljoin(url, each[name]) for each in page.select(f"[{name}]")]
        for button in page.select("form[method=post] button:not([type=button])"):
            form = button.find_parent("form")
            action = urljoin(url, button.get("formaction") or form.get("action", ""))
            # The admin must stay one.
            if "user=admin" in action:
                continue
            if self._is_new("POST", action, button.get("name"), button.text.strip()):
                self._buttons.append((action, form, button))
        return None


def send_every_kind(user_id):
    """Also makes the gallery's examples Greek."""
    for kind in all_kinds().values():
        for name, value in kind.example.items():
            if isinstance(value, str) and re.search("[A-Z]", value):
                kind.example[name] = pseudo(value)
        notify(user_id, kind.name, kind.example, key=f"key_{kind.name}")
    for number in range(12):
        actor = Actor(number, "Ελένη")
        notify(user_id, "message", {"title": "Νέα"}, group_key="group_1", actor=actor)
    publish("Συντήρηση", message="Απόψε")


def unmarked_in_mail(mails):
    assert mails
    texts = [line for mail in mails for line in [mail.subject, *mail.text.splitlines()]]
    return set().union(*map(latin_in, texts), *(unmarked_in(mail.html) for mail in mails))


def report(crawler):
    return "\n".join(f"{url}: {text}" for text, url in crawler.unmarked.items())


@only_on("sqlite")
def test_a_hosts_pages_toasts_and_mail_are_all_marked(make_app, in_pseudo, mail_server, clock):
    app = make_app(**in_pseudo, **mail_server.config())
    for category in runtime().categories():
        prefer("admin", email="daily", category=category)
    send_every_kind("admin")
    work_after(clock, days=1)
    links = re.findall(rf"{SITE}(\S+)", mail_server.mails()[0].text)
    crawler = Crawler(app, Person(app, "admin").client, links).run()
    work()

    # The host's own page has this label.
    assert crawler.unmarked.pop("Note") == "/ (200)"
    assert not crawler.unmarked, report(crawler)
    assert crawler.toasts > 2
    assert unmarked_in_mail(mail_server.mails()) == set()


def test_the_standalone_apps_pages_toasts_and_mail_are_all_marked(
    make_site, in_pseudo, mail_server
):
    settings = mail_server.settings() | {"public_url": "http://localhost", "background_work": False}
    with make_site(**settings).app(**in_pseudo, TESTING=True) as app:
        people.add("ada@example.org", "Άντα", user_id="ada")
        people.add("admin@example.org", "Νίκη", user_id="admin", is_admin=True, password=PASSWORD)
        send_every_kind("admin")
        client = app.test_client()
        visitor = Context().run(Crawler(app, client).run)
        form = {"email": "admin@example.org", "password": PASSWORD}
        form["csrf_token"] = csrf_token_in(Context().run(client.get, "/login").text)
        assert Context().run(client.post, "/login", data=form).status_code == 303
        admin = Context().run(Crawler(app, client).run)
        work()

    assert not visitor.unmarked, report(visitor)
    assert not admin.unmarked, report(admin)
    assert unmarked_in_mail(mail_server.mails()) == set()


def test_no_template_has_words_of_its_own():
    """This also reaches the branches that a visit does not."""
    found = {}
    for path in filter(lambda path: path.is_file(), TEMPLATES.rglob("*")):
        tree = Environment().parse(path.read_text())
        literal = " 0 ".join(each.data for each in tree.find_all(nodes.TemplateData))
        # A macro may write attributes alone.
        if texts := {text for text in unmarked_in(literal) if not ATTRIBUTE.search(text)}:
            found[str(path.relative_to(TEMPLATES))] = texts

    assert not found, "\n".join(f"{path}: {texts}" for path, texts in found.items())


def test_no_view_shows_a_literal_sentence():
    for_programs = ("api/", "overleaf/", "core/routing", "site/server/", "site/demo/factory")
    found = []
    for path in TRANSLATIONS.parent.rglob("*.py"):
        name = str(path.relative_to(TRANSLATIONS.parent))
        calls = [
            each for each in ast.walk(ast.parse(path.read_text())) if isinstance(each, ast.Call)
        ]
        for call in () if name.startswith(for_programs) or name.endswith("cli.py") else calls:
            if ast.unparse(call.func).rpartition(".")[2] in ("abort", "toast", "confirm", "flash"):
                literals = [
                    each for each in call.args if isinstance(each, ast.Constant | ast.JoinedStr)
                ]
                found += [f"{name}:{each.lineno}" for each in literals if " " in ast.unparse(each)]

    assert not found, "\n".join(found)
