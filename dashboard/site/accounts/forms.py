"""The forms about accounts."""

from wtforms import BooleanField, PasswordField, StringField

from dashboard.site.accounts.passwords import MIN_LENGTH
from dashboard.site.web import Form, email_field


def _new_password(label: str) -> PasswordField:
    attributes = {"autocomplete": "new-password", "required": True, "minlength": MIN_LENGTH}
    return PasswordField(label, default="", render_kw=attributes)


def _known_password(label: str) -> PasswordField:
    attributes = {"autocomplete": "current-password", "required": True}
    return PasswordField(label, default="", render_kw=attributes)


class SignInForm(Form):
    email = email_field(autocomplete="username")
    password = _known_password("Password")


class ChangePasswordForm(Form):
    current_password = _known_password("Current password")
    password = _new_password("New password")


class ResetForm(Form):
    password = _new_password("New password")


class SetUpForm(Form):
    name = StringField("Name", default="", render_kw={"autocomplete": "name"})
    email = email_field(autocomplete="username")
    password = _new_password("Password")


class PersonForm(Form):
    email = email_field()
    name = StringField("Name", default="", render_kw={"autocomplete": "off"})
    is_admin = BooleanField("Admin")
