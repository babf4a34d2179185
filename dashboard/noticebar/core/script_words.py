"""What the shared script shows or reads out, in one language. static/js/words.js takes it."""

from functools import lru_cache

from noticebar.core.locales import cldr, direction, language_tag
from noticebar.core.translation import _, current_locale, translations


def script_words() -> dict[str, object]:
    locale = current_locale()
    return {"language": language_tag(locale), "direction": direction(locale), "words": _words()}


def _words() -> dict[str, object]:
    return {
        "unreachable": _("The server cannot be reached. Try again."),
        "failed": _("That did not work. Try again."),
        "gone": _("That is no longer there."),
        "signedOut": _("You are signed out. Sign in, then try again."),
        "offline": _("Offline. Reconnecting…"),
        "notifications": _("Notifications"),
        "close": _("Close"),
        "loading": _("Loading…"),
        "notLoaded": _("Your notices could not be loaded."),
        "openCentre": _("Open the notifications page"),
        "newNotice": _("New notice: %(title)s"),
        "newNotices": plural_forms(
            "%(num)s new notice. Latest: %(title)s", "%(num)s new notices. Latest: %(title)s"
        ),
        "announcement": _("Announcement: %(title)s"),
        "justNow": _("just now"),
        "soon": _("in under a minute"),
        "saving": _("Saving…"),
        "saved": _("Saved"),
        "notSaved": _("Not saved. %(reason)s"),
        # Translators: a button that takes a time zone, such as Europe/Vienna.
        "useZone": _("Use %(zone)s"),
    }


def plural_forms(singular: str, plural: str) -> dict[str, str]:
    """The message for each of CLDR's plural categories, which the browser chooses between."""
    examples = _plural_examples(current_locale())
    return {name: translations().ngettext(singular, plural, n) for name, n in examples.items()}


@lru_cache(maxsize=512)
def _plural_examples(locale: str) -> dict[str, int]:
    category_of = cldr(locale).plural_form
    return {"other": 101} | {category_of(count): count for count in range(101, -1, -1)}
