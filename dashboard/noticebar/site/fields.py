"""Addresses and names as people type them, and the answer to one that will not do."""

from collections.abc import Iterable

import email_validator
import regex

from noticebar.core.fields import storable
from noticebar.core.locales import ENGLISH, closest
from noticebar.core.recipient import Recipient
from noticebar.core.translation import _, current_locale

MAX_NAME_LENGTH = 150
_MAX_TYPED_ADDRESS = 500
# As a mail program copies it: Ada <ada@example.org>
_NAME_AND_ADDRESS = regex.compile(r'(?:"[^"]*"\s*|[^<>@]*)<([^<>]+)>')
# A letter, digit, punctuation mark or symbol, but none of those that are rendered as a blank.
_VISIBLE = regex.compile(r"(?![\p{DI}\u2800])[\p{L}\p{N}\p{P}\p{S}]")

# Many company networks give their people addresses under .local.
email_validator.SPECIAL_USE_DOMAIN_NAMES.remove("local")


class Refused(Exception):
    """What was asked cannot be done. The message says why, and `field` names the cause."""

    def __init__(self, message: str, field: str | None = None, status: int = 422) -> None:
        super().__init__(message)
        self.field, self.status = field, status


def email_address(typed: str) -> str:
    """The one form in which an address is stored and compared."""
    typed = text(typed, "email").replace("\ufeff", "").strip()
    if not typed:
        raise Refused(_("Give an e-mail address."), "email")
    if len(typed) > _MAX_TYPED_ADDRESS:
        raise Refused(_("An e-mail address has at most 254 characters."), "email")
    if named := _NAME_AND_ADDRESS.fullmatch(typed):
        typed = named[1]
    try:
        address = email_validator.validate_email(
            typed, check_deliverability=False, test_environment=True
        )
    except email_validator.EmailNotValidError as error:
        # The library says more exactly what is wrong, but only in English.
        if closest(current_locale(), [ENGLISH]):
            raise Refused(str(error).replace(" email", " e-mail"), "email") from None
        raise Refused(_("That is not a valid e-mail address."), "email") from None
    return address.normalized.lower()


def display_name(typed: str) -> str:
    """A person's or a project's name, on one line."""
    words = " ".join(text(typed, "name").replace("\ufeff", "").split())
    name = regex.sub(r"\p{Cc}", "", words).strip()
    if not _VISIBLE.search(name):
        raise Refused(_("Give a name."), "name")
    if len(name) > MAX_NAME_LENGTH:
        raise Refused(_("A name has at most %(most)s characters.", most=MAX_NAME_LENGTH), "name")
    return name


def text(typed: str, field: str) -> str:
    try:
        return storable(typed)
    except ValueError:
        raise Refused(
            _("Text cannot contain a NUL character or a lone surrogate."), field
        ) from None


def tags(typed: Iterable[str]) -> frozenset[str]:
    try:
        return Recipient("anybody", tags=typed).tags or frozenset()
    except ValueError:
        raise Refused(
            _("A person has at most 100 tags, each of 1 to 255 characters."), "tags"
        ) from None


def initials(name: str) -> str:
    words = name.split()
    return "".join(regex.findall(r"\X", word)[0] for word in words[:1] + words[1:][-1:]).upper()
