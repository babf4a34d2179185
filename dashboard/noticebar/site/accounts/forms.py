"""The forms about accounts."""

from wtforms import BooleanField

from noticebar.core.translation import N_
from noticebar.site.accounts.passwords import MIN_LENGTH
from noticebar.site.web import Form, Password, Text, email_field


def _new_password(label: str) -> Password:
    attributes = {"autocomplete": "new-password", "required": True, "minlength": MIN_LENGTH}
    return Password(label, attributes)


def _known_password(label: str) -> Password:
    attributes = {"autocomplete": "current-password", "required": True}
    return Password(label, attributes)


class SignInForm(Form):
    # Scripts that sign in find the field by this spelling, so it stays.
    email = email_field(N_("Email"), autocomplete="username")
    password = _known_password(N_("Password"))


class ChangePasswordForm(Form):
    current_password = _known_password(N_("Current password"))
    password = _new_password(N_("New password"))


class ResetForm(Form):
    password = _new_password(N_("New password"))


class SetUpForm(Form):
    name = Text(N_("Name"), {"autocomplete": "name"})
    email = email_field(autocomplete="username")
    password = _new_password(N_("Password"))


class PersonForm(Form):
    email = email_field()
    name = Text(N_("Name"), {"autocomplete": "off"})
    tags = Text(N_("Tags"), {"autocomplete": "off", "autocapitalize": "none"})
    is_admin = BooleanField(N_("Admin"))


class TagsForm(Form):
    tags = Text(N_("Tags"), {"autocomplete": "off", "autocapitalize": "none"})
