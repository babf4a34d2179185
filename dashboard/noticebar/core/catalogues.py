"""Noticebar's gettext catalogues, under any that the host adds."""

from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from noticebar.core.folders import TRANSLATIONS
from noticebar.core.locales import ENGLISH, closest, locale_named
from noticebar.core.runtime import Runtime

DOMAIN = "noticebar"


class Catalogues:
    def __init__(self, current: Runtime) -> None:
        hosts = current.settings.translations_dir or Path(current.app.root_path, "translations")
        self._files: dict[str, list[Path]] = {}
        for folder in (hosts, TRANSLATIONS):
            for path in sorted(folder.glob(f"*/LC_MESSAGES/{DOMAIN}.po")):
                if locale := locale_named(path.parents[1].name):
                    self._files.setdefault(locale, []).append(path)
        self._default = current.settings.default_locale
        self._loaded: dict[str, NullTranslations] = {}

    @property
    def locales(self) -> list[str]:
        return sorted(self._files)

    def translations(self, locale: str) -> NullTranslations:
        """The closest catalogue. What it lacks comes from the next, and at last is English.

        A language that has none gets the default language's.
        """
        if locale not in self._loaded:
            chain = NullTranslations()
            available = {ENGLISH, *self._files}
            for name in closest(locale, available) or closest(self._default, available):
                for path in self._files.get(name, []):
                    chain.add_fallback(GNUTranslations(BytesIO(_compiled(path))))
            self._loaded[locale] = chain
        return self._loaded[locale]


@cache
def _compiled(path: Path) -> bytes:
    # On first use, so that no install and no host needs a build step, and none can be stale.
    compiled = BytesIO()
    with path.open("rb") as source:
        write_mo(compiled, read_po(source))
    return compiled.getvalue()
