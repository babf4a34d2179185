"""Where the templates, static files and migrations are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the three folders inside the package; a checkout has them at its top.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]

TEMPLATES = _ROOT / "templates"
TRANSLATIONS = _PACKAGE / "translations"
STATIC = _ROOT / "static"
MIGRATIONS = _ROOT / "migrations"
