"""The pages behind one-time links."""

from flask import request
from flask.typing import ResponseReturnValue

from noticebar.core.translation import _
from noticebar.db.once import once
from noticebar.site.accounts import links, session
from noticebar.site.accounts.forms import ResetForm, SetUpForm
from noticebar.site.web import done, render_page, site_blueprint

bp = site_blueprint("links")


@bp.errorhandler(links.DeadLink)
def dead_link(refusal: links.DeadLink) -> ResponseReturnValue:
    me = session.signed_in_recipient()
    return render_page("accounts/dead_link.html", reason=str(refusal), me=me), 404


@bp.route("/setup", methods=["GET", "POST"])
@once
def set_up() -> ResponseReturnValue:
    token = request.args.get("token", "")
    links.check_set_up(token)
    form = SetUpForm()
    if form.was_sent():
        with form.showing_refusals():
            session.begin(links.set_up(token, form.email.data, form.name.data, form.password.data))
            return done(_("You are this site's admin. Add others under People, in your menu."))
    return form.page("accounts/set_up.html")


@bp.route("/reset", methods=["GET", "POST"])
@once
def reset() -> ResponseReturnValue:
    token = request.args.get("token", "")
    email = links.user_to_reset(token).email
    form = ResetForm()
    if form.was_sent():
        with form.showing_refusals():
            session.begin(links.reset(token, form.password.data))
            return done(_("Your password is set."))
    return form.page("accounts/reset.html", email=email)
