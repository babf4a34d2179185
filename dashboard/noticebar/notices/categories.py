"""What a category is called on a page."""

import logging

from markupsafe import escape

from noticebar.core import host_babel
from noticebar.core.translation import N_, _, current_locale
from noticebar.notices.kinds import all_kinds

log = logging.getLogger("noticebar")
# Translators: the names of the built-in categories of notices.
_BUILT_IN = N_("General"), N_("Invitations"), N_("Sync"), N_("Account")


def category_label(category: str) -> str:
    """A kind's `category_label`, or else the name as Noticebar's catalogues translate it."""
    locale = current_locale()
    for kind in all_kinds().values():
        if kind.category == category and (
            line := kind.in_locale(locale).label_line or kind.label_line
        ):
            try:
                with host_babel.forced(locale):
                    return escape(vars(line.make_module())["category_label"]).striptags()
            except Exception as error:
                log.warning("The category_label of the kind %r failed: %s", kind.name, error)
    return _(category.replace("_", " ").capitalize())
