"""Noticebar's gettext catalogues, under any that the host adds."""

import logging
import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from functools import cache, lru_cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from noticebar.core.folders import TRANSLATIONS
from noticebar.core.locales import ENGLISH, closest, locale_named
from noticebar.core.runtime import Runtime

log = logging.getLogger("noticebar")
DOMAIN = "noticebar"
PLACEHOLDER = re.compile(r"%\((\w+)\)s")


class Catalogues:
    def __init__(self, current: Runtime) -> None:
        hosts = current.settings.translations_dir or Path(current.app.root_path, "translations")
        self._files: dict[str, list[Path]] = {}
        for folder in (hosts, TRANSLATIONS):
            for path in sorted(folder.glob(f"*/LC_MESSAGES/{DOMAIN}.po")):
                locale = locale_named(path.parents[1].name)
                # Our English catalogue says what the source says, so it is not worth reading.
                if locale and (folder, locale) != (TRANSLATIONS, ENGLISH):
                    self._files.setdefault(locale, []).append(path)
        self._default = current.settings.default_locale
        # Bounded, since a request can name any language and region.
        self._chain = lru_cache(maxsize=64)(self._load)

    @property
    def locales(self) -> list[str]:
        return sorted({ENGLISH, *self._files})

    def translations(self, locale: str) -> NullTranslations:
        """The closest catalogue. What it lacks comes from the next, and at last is English.

        A language that has none gets the default language's.
        """
        return self._chain(locale)

    def _load(self, locale: str) -> NullTranslations:
        chain = NullTranslations()
        for name in closest(locale, self.locales) or closest(self._default, self.locales):
            for path in self._files.get(name, []):
                chain.add_fallback(GNUTranslations(BytesIO(_compiled(path, name))))
        return chain


@cache
def _compiled(path: Path, locale: str) -> bytes:
    # On first use, so that no install and no host needs a build step, and none can be stale.
    try:
        catalogue = read_po(BytesIO(path.read_bytes().removeprefix(BOM_UTF8)), locale)
    except (OSError, ValueError) as error:
        log.error("The catalogue %s is left out: %s", path, error)
        catalogue = Catalog(locale)
    for message in list(catalogue)[1:]:
        if not any(forms := forms_of(message.string)):
            catalogue.delete(message.id, message.context)
        elif not all(forms) or not can_be_filled(message):
            log.error(
                "In %s, %r is left out: check its placeholders and plural forms", path, message.id
            )
            catalogue.delete(message.id, message.context)
    compiled = BytesIO()
    write_mo(compiled, catalogue)
    return compiled.getvalue()


def forms_of(text: str | Sequence[str] | None) -> Sequence[str]:
    return [text or ""] if isinstance(text, str | None) else text


def can_be_filled(message: Message) -> bool:
    """Whether each translation takes the values that the English is given."""
    values = dict.fromkeys(PLACEHOLDER.findall(" ".join(forms_of(message.id))), "")
    if message.pluralizable:
        values["num"] = ""
    for form in forms_of(message.string):
        if not set(PLACEHOLDER.findall(form)) <= values.keys():
            return False
        if values and "%" in PLACEHOLDER.sub("", form).replace("%%", ""):
            return False
    return True
