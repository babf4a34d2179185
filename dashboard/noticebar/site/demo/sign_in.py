"""One-click sign-in.

A browser keeps one set of cookies for each host name. So the admin signs in at `localhost` and
the user at the numeric address, and both can be signed in at once, in two windows.
"""

from urllib.parse import urlsplit

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from noticebar.core.runtime import runtime
from noticebar.site.accounts import people, session, sign_ins
from noticebar.site.database import transaction
from noticebar.site.demo.samples import ADA, ADMIN
from noticebar.site.web import site_blueprint

bp = site_blueprint("demo_sign_in")


@bp.app_template_global()
def demo_sign_in_url(who: str) -> str:
    bound = urlsplit(runtime().settings.public_url or "").netloc.rpartition(":")[0]
    host = "localhost" if who == ADMIN.id and bound in ("127.0.0.1", "[::1]") else bound
    # The request's port, which differs from ours at the far end of a tunnel.
    port = urlsplit(request.host_url).port or 80
    return f"http://{host}:{port}{url_for('site_demo_sign_in.enter', who=who)}"


@bp.get(f"/demo/as/<any({ADA.id}, {ADMIN.id}):who>")
def enter(who: str) -> ResponseReturnValue:
    me = session.signed_in_recipient()
    if me is None or me.id != who:
        with transaction() as database:
            token = sign_ins.start(database, people.get(who))
        session.begin(token)
    return redirect(url_for("site_projects.index"))
