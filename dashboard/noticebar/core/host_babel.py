"""The host's Flask-Babel, if it has one. Noticebar does not depend on it."""

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from flask import current_app

from noticebar.core.locales import cldr, closest, locale_named
from noticebar.core.runtime import Runtime, runtime


def locale() -> str | None:
    babel = _flask_babel()
    return locale_named(babel.get_locale()) if babel else None


def forced(name: str) -> AbstractContextManager[object]:
    """In the block, the host's own `_()` speaks this language, whatever its selector would say."""
    babel = _flask_babel()
    if babel is None:
        return nullcontext()
    # gettext gets from `de_AT` to `de` by itself, but not from `pt` to `pt_BR`.
    theirs = runtime().service(_catalogues)
    best = next(iter(closest(name, theirs)), name)
    forcing: AbstractContextManager[object] = babel.force_locale(
        cldr(name if best == cldr(name).language else best)
    )
    return forcing


def _catalogues(current: Runtime) -> set[str]:
    # Not Flask-Babel's list_translations(), which raises for a folder that names no language.
    folders = current.app.config.get("BABEL_TRANSLATION_DIRECTORIES", "translations").split(";")
    return {
        name
        for folder in folders
        for path in Path(current.app.root_path, folder).glob("*/LC_MESSAGES/*.mo")
        if (name := locale_named(path.parents[1].name))
    }


def _flask_babel() -> Any:
    return sys.modules.get("flask_babel") if "babel" in current_app.extensions else None
