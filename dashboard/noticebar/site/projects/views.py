"""The dashboard, and each project's pages."""

from flask import request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from noticebar import Recipient
from noticebar.core.htmx import is_htmx
from noticebar.core.translation import N_, _
from noticebar.core.web import confirm
from noticebar.db.once import once
from noticebar.site.accounts.session import account_required
from noticebar.site.fields import Refused
from noticebar.site.projects import access, invites, open_pages, projects
from noticebar.site.projects.overview import Overview, overview_for
from noticebar.site.web import Form, Text, done, email_field, render_page, site_blueprint

_PROJECT = "/projects/<noticebar_id:project_id>"
_LAST_PAGE = 100_000
bp = site_blueprint("projects")


class NameForm(Form):
    name = Text(N_("Name"), {"required": True, "autocomplete": "off"})


class InviteForm(Form):
    email = email_field()


@bp.get("/")
@account_required
def index(me: Recipient) -> ResponseReturnValue:
    return render_page("projects/index.html", me=me, overview=_overview(me))


@bp.get("/projects/overview")
@account_required
def overview(me: Recipient) -> ResponseReturnValue:
    return render_overview(me)


def render_overview(me: Recipient) -> Markup:
    return Markup(render_page("projects/overview.html", me=me, overview=_overview(me)))


def _overview(me: Recipient) -> Overview:
    return overview_for(me, min(max(request.values.get("page", 1, int), 1), _LAST_PAGE))


@bp.route("/projects/new", methods=["GET", "POST"])
@once
@account_required
def new(me: Recipient) -> ResponseReturnValue:
    form = NameForm()
    if form.was_sent():
        with form.showing_refusals():
            project = projects.create(me.id, form.name.data)
            return done(_("The project is created."), ".show", project_id=project.id)
    return form.page("projects/name.html", project=None)


@bp.route(_PROJECT, methods=["GET", "POST"])
@once
@account_required
def show(me: Recipient, project_id: str) -> ResponseReturnValue:
    if is_htmx() and request.method == "GET":
        return _render_again(me, project_id)
    form = InviteForm()
    if form.was_sent():
        with form.showing_refusals():
            invite = invites.send(me.id, project_id, form.email.data)
            return done_in_project(me, project_id, _("%(email)s is invited.", email=invite.email))
    return _render(me, project_id, form, "projects/show.html"), form.status


def _render_again(me: Recipient, project_id: str) -> str:
    """For a page that is open, and whose project may have changed."""
    try:
        return _render(me, project_id, InviteForm(), "projects/project.html")
    except Refused:
        return render_page("projects/gone.html")


def _render(me: Recipient, project_id: str, form: InviteForm, template: str) -> str:
    stamp, project = open_pages.stamp_for(me.id), access.joined_by(me.id, project_id)
    pending = invites.pending_for(project)
    return render_page(template, me=me, project=project, invites=pending, form=form, stamp=stamp)


def done_in_project(me: Recipient, project_id: str, message: str) -> ResponseReturnValue:
    if not is_htmx():
        return done(message, "site_projects.show", project_id=project_id)
    confirm(message)
    return _render(me, project_id, InviteForm(formdata=None), "projects/show.html")


@bp.route(f"{_PROJECT}/rename", methods=["GET", "POST"])
@once
@account_required
def rename(me: Recipient, project_id: str) -> ResponseReturnValue:
    project = access.owned_by(me.id, project_id)
    form = NameForm(name=project.name)
    if form.was_sent():
        with form.showing_refusals():
            projects.rename(me.id, project_id, form.name.data)
            return done(_("The project is renamed."), ".show", project_id=project_id)
    return form.page("projects/name.html", project=project)


@bp.route(f"{_PROJECT}/delete", methods=["GET", "POST"])
@once
@account_required
def delete(me: Recipient, project_id: str) -> ResponseReturnValue:
    project, form = access.owned_by(me.id, project_id), Form()
    if form.was_sent():
        name = project.name
        projects.delete(me.id, project_id)
        return done(_("%(name)s is deleted.", name=name))
    return form.page("projects/delete.html", project=project)


@bp.post(f"{_PROJECT}/members/remove")
@once
@account_required
def remove_member(me: Recipient, project_id: str) -> ResponseReturnValue:
    member_id = request.form.get("user", me.id)
    projects.remove_member(me.id, project_id, member_id)
    if member_id == me.id:
        return done(_("You have left the project."))
    return done_in_project(me, project_id, _("They are no longer in this project."))
