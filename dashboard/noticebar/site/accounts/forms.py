"""The forms about accounts."""

from wtforms import BooleanField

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
    email = email_field("Email", autocomplete="username")
    password = _known_password("Password")


class ChangePasswordForm(Form):
    current_password = _known_password("Current password")
    password = _new_password("New password")


class ResetForm(Form):
    password = _new_password("New password")


class SetUpForm(Form):
    name = Text("Name", {"autocomplete": "name"})
    email = email_field(autocomplete="username")
    password = _new_password("Password")


class PersonForm(Form):
    email = email_field()
    name = Text("Name", {"autocomplete": "off"})
    is_admin = BooleanField("Admin")
