"""Where the links of mail and other channels lead a user: here, or to the site that embeds us."""

from dataclasses import dataclass

from flask import request, url_for

from noticebar.core.embedding import origin_of
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.settings import SetupError
from noticebar.preferences import signed_link


class _Elsewhere:
    """Whether some users have no account here, and the site where they have one."""

    def __init__(self, current: Runtime) -> None:
        self.url = current.settings.app_url
        self.is_expected = self.url is not None


@dataclass(frozen=True)
class Destinations:
    """Every address is absolute, so use it inside `rendering()`."""

    user_id: str
    has_account: bool
    #: The site's front page. A local link, such as /orders/7, belongs to its origin.
    site: str
    #: For "See all", and a button that posts. None if the user has no page to go to.
    centre: str | None

    def preferences(self) -> str:
        if self.has_account:
            return url_for("noticebar.preferences.index", _external=True)
        return signed_link.url_for_user(self.user_id)


def destinations_of(user_id: str) -> Destinations:
    current = runtime()
    elsewhere = current.service(_Elsewhere)
    if not elsewhere.is_expected or current.hooks.find_recipient(user_id):
        centre = url_for("noticebar.centre.index", _external=True)
        return Destinations(user_id, True, request.url_root, centre)
    return Destinations(user_id, False, elsewhere.url or request.url_root, elsewhere.url)


def expect_users_without_accounts(current: Runtime) -> None:
    """For the standalone app, whose find_recipient knows every account."""
    settings, elsewhere = current.settings, current.service(_Elsewhere)
    origins = list(dict.fromkeys(map(origin_of, settings.embed_origins)))
    if settings.enabled and settings.smtp_url and len(origins) > 1 and not settings.app_url:
        raise SetupError(
            "NOTICEBAR_EMBED_ORIGINS has several origins and mail is on, so also set "
            f"NOTICEBAR_APP_URL (where the links in mail lead, such as {origins[0]})"
        )
    elsewhere.is_expected = True
    elsewhere.url = settings.app_url or next(iter(origins), None)
