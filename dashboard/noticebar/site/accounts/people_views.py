"""The admins' page of people. An id may be any string, so it goes in the query, not the path."""

from flask import request, url_for
from flask.typing import ResponseReturnValue

from noticebar import Recipient
from noticebar.site.accounts import links, people
from noticebar.site.accounts.forms import PersonForm
from noticebar.site.accounts.session import admin_account_required
from noticebar.site.models import User
from noticebar.site.web import Form, done, site_blueprint

PAGE_SIZE = 50
bp = site_blueprint("people")


@bp.route("/admin/people", methods=["GET", "POST"])
@admin_account_required
def index(me: Recipient) -> ResponseReturnValue:
    form = PersonForm()
    if form.was_sent():
        with form.showing_refusals():
            user = people.add(form.email.data, form.name.data, is_admin=form.is_admin.data)
            return _page_with_link(user)
    search = request.args.get("q", "")
    found = people.listed(search, request.args.get("after", ""), PAGE_SIZE + 1)
    shown, more = found[:PAGE_SIZE], len(found) > PAGE_SIZE
    next_url = url_for(".index", q=search or None, after=shown[-1].email) if more else None
    return form.page("people/index.html", me=me, people=shown, search=search, next_url=next_url)


@bp.post("/admin/people/link")
@admin_account_required
def link(me: Recipient) -> ResponseReturnValue:
    return _page_with_link(_chosen())


@bp.post("/admin/people/role")
@admin_account_required
def role(me: Recipient) -> ResponseReturnValue:
    user = people.set_admin(_chosen().id, request.form.get("role") == "admin")
    if user.id == me.id and not user.is_admin:
        return done("You are no longer an admin.")
    return done(f"{user.name} is {'now' if user.is_admin else 'no longer'} an admin.", ".index")


@bp.route("/admin/people/remove", methods=["GET", "POST"])
@admin_account_required
def remove(me: Recipient) -> ResponseReturnValue:
    user, form = _chosen(), Form()
    if form.was_sent():
        with form.showing_refusals():
            user_id, name = user.id, user.name
            people.remove(user_id, removed_by=me.id)
            onward = "site_accounts.sign_in" if user_id == me.id else ".index"
            return done(f"{name} is removed.", onward)
    return form.page("people/remove.html", user=user)


def _chosen() -> User:
    return people.get(request.args.get("user", ""))


def _page_with_link(user: User) -> ResponseReturnValue:
    url = links.reset_link(user.id, request.root_url)
    return Form().page("people/link.html", user=user, url=url, days=links.LIFETIME.days)
