"""Signing in and out, and changing one's password."""

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from noticebar import Recipient
from noticebar.core.links import local_path
from noticebar.core.translation import _
from noticebar.db.once import once
from noticebar.site.accounts import people, session, sign_ins
from noticebar.site.accounts.forms import ChangePasswordForm, SignInForm
from noticebar.site.accounts.session import account_required
from noticebar.site.web import done, site_blueprint

bp = site_blueprint("accounts")


@bp.route("/login", methods=["GET", "POST"])
@once
def sign_in() -> ResponseReturnValue:
    form = SignInForm()
    onward = redirect(local_path(request.args.get("next")) or url_for("site_projects.index"), 303)
    if form.was_sent():
        with form.showing_refusals():
            token = sign_ins.with_password(form.email.data, form.password.data, session.client())
            session.begin(token)
            return onward
    elif session.signed_in_recipient() and not form.is_submitted():
        return onward
    return form.page("accounts/sign_in.html", has_admin=people.has_admin())


@bp.post("/logout")
def sign_out() -> ResponseReturnValue:
    session.finish()
    return done(_("You are signed out."), "site_accounts.sign_in")


@bp.route("/account/password", methods=["GET", "POST"])
@once
@account_required
def password(me: Recipient) -> ResponseReturnValue:
    form = ChangePasswordForm()
    if form.was_sent():
        with form.showing_refusals():
            current, new = form.current_password.data, form.password.data
            session.carry_on_with(sign_ins.change_password(me.id, current, new, session.client()))
            return done(_("Your password is changed, and your other devices are signed out."))
    return form.page("accounts/password.html", me=me)
