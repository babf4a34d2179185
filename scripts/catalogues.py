"""Extracts Noticebar's messages, and updates each catalogue. `make catalogues` runs it."""

import re
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from noticebar.core.catalogues import DOMAIN, PLACEHOLDER, can_be_filled, forms_of
from noticebar.core.folders import TEMPLATES, TRANSLATIONS
from noticebar.core.locales import ENGLISH

LOCALES = ("en", "de", "es", "fr", "pt_BR", "ja", "zh_Hans", "ar")
TEMPLATE = TRANSLATIONS / f"{DOMAIN}.pot"
_IN_PYTHON = {"_": None, "N_": None, "ngettext": (1, 2), "plural_forms": (1, 2)}
_IN_TEMPLATES = {"nb_": None, "nb_n": (1, 2)}
_SOURCES = [
    (TRANSLATIONS.parent, "**.py", "python", _IN_PYTHON),
    (TEMPLATES, "**", "jinja2.ext:babel_extract", _IN_TEMPLATES),
]
# Dates would change with every run, and the rest are blanks for a team to fill in.
_NEEDLESS_HEADERS = re.compile(
    rb'^"(Report-Msgid-Bugs-To|POT-Creation-Date|PO-Revision-Date|Last-Translator|Language-Team'
    rb"|Generated-By):.*\n",
    re.MULTILINE,
)


def extracted() -> Catalog:
    template = _empty(None, "The template for a catalogue of Noticebar.")
    for folder, pattern, method, keywords in _SOURCES:
        options = {pattern: {"silent": "false"}}
        found = extract_from_dir(folder, [(pattern, method)], options, keywords, ["Translators:"])
        for path, _line, text, comments, _context in found:
            earlier = template.get(forms_of(text)[0])
            if earlier and earlier.id != text:
                raise SystemExit(f"{path}: {text!r} clashes with {earlier.id!r}. Reword one.")
            template.add(text, locations=[(path, None)], auto_comments=comments)
    return template


def path_of(locale: str) -> Path:
    return TRANSLATIONS / locale / "LC_MESSAGES" / f"{DOMAIN}.po"


def read(path: Path) -> Catalog:
    return read_po(BytesIO(path.read_bytes()), abort_invalid=True)


def updated(locale: str, template: Catalog) -> Catalog:
    """Keeps the translation of each message that is unchanged. Nothing is guessed."""
    note = "Noticebar in English." if locale == ENGLISH else "Machine-translated."
    catalogue = _empty(locale, note)
    before = read(path_of(locale)) if path_of(locale).exists() else Catalog()
    for message in list(template)[1:]:
        new, old = message.clone(), before.get(message.id)
        if locale == ENGLISH:
            new.string = new.id
        elif old and old.id == new.id:
            new.string, new.user_comments = old.string, old.user_comments
            new.flags |= old.flags & {"fuzzy"}
        catalogue[new.id] = new
    return catalogue


def faults_of(catalogue: Catalog, template: Catalog) -> list[str]:
    wanted, held = ({each.id: each for each in list(both)[1:]} for both in (template, catalogue))
    faults = [f"stale: {text!r}" for text in [*held, *catalogue.obsolete] if text not in wanted]
    for text in wanted:
        message = held.get(text)
        if message is None or not all(forms := forms_of(message.string)):
            faults.append(f"missing: {text!r}")
        elif message.fuzzy:
            faults.append(f"fuzzy: {text!r}")
        elif message.pluralizable and len(forms) != Catalog(catalogue.locale).num_plurals:
            faults.append(f"plural forms: {text!r}")
        elif not can_be_filled(message) or _lacks_a_placeholder(forms_of(text)[-1], forms):
            faults.append(f"placeholders: {text!r}")
    return faults


def _lacks_a_placeholder(english: str, forms) -> bool:
    # A form for one number, such as the Arabic dual, may spell it out. The last is for many.
    names = set(PLACEHOLDER.findall(english))
    needed = [names - {"num"}] * (len(forms) - 1) + [names]
    return any(
        each - set(PLACEHOLDER.findall(form)) for each, form in zip(needed, forms, strict=True)
    )


def _empty(locale: str | None, note: str) -> Catalog:
    return Catalog(locale, DOMAIN, f"# {note}", project="Noticebar", version="1", fuzzy=False)


def write(catalogue: Catalog, path: Path) -> None:
    text = BytesIO()
    write_po(text, catalogue, width=0, sort_output=True, include_lineno=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_NEEDLESS_HEADERS.sub(b"", text.getvalue()))


def main() -> None:
    template = extracted()
    write(template, TEMPLATE)
    for locale in LOCALES:
        write(updated(locale, template), path_of(locale))
        faults = faults_of(read(path_of(locale)), template)
        print(f"{path_of(locale)}: {len(template)} messages, {len(faults)} to translate or mend")


if __name__ == "__main__":
    main()
