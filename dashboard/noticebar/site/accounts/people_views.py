"""The admins' page of people. An id may be any string, so it goes in the query, not the path."""

from flask import request, url_for
from flask.typing import ResponseReturnValue

from noticebar import Recipient
from noticebar.broadcasts import user_tags
from noticebar.core.htmx import is_htmx
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.core.web import confirm
from noticebar.db.once import once
from noticebar.site import fields
from noticebar.site.accounts import links, people
from noticebar.site.accounts.forms import PersonForm, TagsForm
from noticebar.site.accounts.session import admin_account_required
from noticebar.site.fields import Refused
from noticebar.site.models import User
from noticebar.site.web import Form, done, site_blueprint

PAGE_SIZE = 50
bp = site_blueprint("people")


@bp.route("/admin/people", methods=["GET", "POST"])
@once
@admin_account_required
def index(me: Recipient) -> ResponseReturnValue:
    form = PersonForm()
    if form.was_sent():
        with form.showing_refusals():
            user = people.add(
                form.email.data,
                form.name.data,
                is_admin=form.is_admin.data,
                tags=user_tags.split(form.tags.data),
            )
            return _page_with_link(user)
    return _list(me, form)


def _list(me: Recipient, form: PersonForm, alert: str = "") -> tuple[str, int]:
    search = request.args.get("q", "")
    found = people.listed(search, request.args.get("after", ""), PAGE_SIZE + 1)
    shown, more = found[:PAGE_SIZE], len(found) > PAGE_SIZE
    next_url = url_for(".index", q=search or None, after=shown[-1].email) if more else None
    with runtime().database.read() as connection:
        theirs = user_tags.of_users(connection, [user.id for user in shown])
    return form.page(
        "people/index.html", me=me, tags=theirs, people=shown, next_url=next_url, alert=alert
    )


@bp.post("/admin/people/link")
@once
@admin_account_required
def link(me: Recipient) -> ResponseReturnValue:
    return _page_with_link(_chosen())


@bp.post("/admin/people/role")
@once
@admin_account_required
def role(me: Recipient) -> ResponseReturnValue:
    form = PersonForm(formdata=None)
    try:
        user = people.set_admin(_chosen().id, request.form.get("role") == "admin")
    except Refused as refusal:
        form.status = refusal.status
        return _list(me, form, alert=str(refusal))
    if user.is_admin:
        message = _("%(name)s is now an admin.", name=user.name)
    elif user.id != me.id:
        message = _("%(name)s is no longer an admin.", name=user.name)
    else:
        return done(_("You are no longer an admin."))
    if not is_htmx():
        return done(message, ".index", q=request.args.get("q"), after=request.args.get("after"))
    confirm(message)
    return _list(me, form)


@bp.route("/admin/people/tags", methods=["GET", "POST"])
@admin_account_required
def tags(me: Recipient) -> ResponseReturnValue:
    user = _chosen()
    form = TagsForm(tags=user_tags.joined(user_tags.of_user(user.id)))
    if form.was_sent():
        with form.showing_refusals():
            user_tags.save(user.id, fields.tags(user_tags.split(form.tags.data)))
            return done(_("The tags of %(name)s are saved.", name=user.name), ".index")
    return form.page("people/tags.html", user=user)


@bp.route("/admin/people/remove", methods=["GET", "POST"])
@once
@admin_account_required
def remove(me: Recipient) -> ResponseReturnValue:
    user, form = _chosen(), Form()
    if form.was_sent():
        with form.showing_refusals():
            user_id, name = user.id, user.name
            people.remove(user_id, removed_by=me.id)
            onward = "site_accounts.sign_in" if user_id == me.id else ".index"
            return done(_("%(name)s is removed.", name=name), onward)
    return form.page("people/remove.html", user=user)


def _chosen() -> User:
    return people.get(request.args.get("user", ""))


def _page_with_link(user: User) -> ResponseReturnValue:
    url = links.reset_link(user.id, request.root_url)
    return Form().page("people/link.html", user=user, url=url, days=links.LIFETIME.days)
