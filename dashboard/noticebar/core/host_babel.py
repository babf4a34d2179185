"""The host's Flask-Babel, if it has one. Noticebar does not depend on it."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from flask import current_app

from noticebar.core.locales import cldr, locale_named


def locale() -> str | None:
    babel = _flask_babel()
    return locale_named(babel.get_locale()) if babel else None


def forced(name: str) -> AbstractContextManager[object]:
    """In the block, the host's own `_()` speaks this language, whatever its selector would say."""
    babel = _flask_babel()
    return babel.force_locale(cldr(name)) if babel else nullcontext()


def _flask_babel() -> Any:
    return sys.modules.get("flask_babel") if "babel" in current_app.extensions else None
