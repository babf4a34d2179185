"""The language picker. A user's choice is stored, and a visitor's is a cookie."""

from flask import abort, request, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import make_response

from noticebar.core import cookies
from noticebar.core.htmx import is_htmx
from noticebar.core.locales import own_name
from noticebar.core.runtime import runtime
from noticebar.core.translation import _, current_locale
from noticebar.core.web import redirect_back
from noticebar.preferences import languages
from noticebar.site.accounts import session
from noticebar.site.web import site_blueprint

bp = site_blueprint("languages")
bp.add_app_template_global(languages.offered_locales)


@bp.app_template_global()
def language_name() -> str:
    return own_name(current_locale())


@bp.post("/language")
def choose() -> ResponseReturnValue:
    locale = request.form.get("locale", "")
    if locale not in languages.offered_locales():
        abort(400, _("This site does not have that language."))
    if me := session.signed_in_recipient():
        with runtime().database.write() as connection:
            languages.choose_locale(connection, me.id, locale)
    response = (
        make_response("", refresh=True)
        if is_htmx()
        else redirect_back(url_for("site_projects.index"))
    )
    return cookies.remember(response, languages.COOKIE, locale)
