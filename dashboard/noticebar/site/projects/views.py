"""The dashboard, and each project's pages."""

from flask import request
from flask.typing import ResponseReturnValue

from noticebar import Recipient
from noticebar.core.web import render_fragment
from noticebar.site.accounts.session import account_required
from noticebar.site.projects import access, invites, projects
from noticebar.site.projects.overview import Overview, overview_for
from noticebar.site.web import Form, Text, done, email_field, render_page, site_blueprint

_PROJECT = "/projects/<noticebar_id:project_id>"
_LAST_PAGE = 100_000
bp = site_blueprint("projects")


class NameForm(Form):
    name = Text("Name", {"required": True, "autocomplete": "off"})


class InviteForm(Form):
    email = email_field()


@bp.get("/")
@account_required
def index(me: Recipient) -> ResponseReturnValue:
    return render_page("projects/index.html", me=me, overview=_overview(me))


@bp.get("/projects/overview")
@account_required
def overview(me: Recipient) -> ResponseReturnValue:
    return render_fragment("noticebar/site/projects/overview.html", me=me, overview=_overview(me))


def _overview(me: Recipient) -> Overview:
    return overview_for(me, min(max(request.args.get("page", 1, int), 1), _LAST_PAGE))


@bp.route("/projects/new", methods=["GET", "POST"])
@account_required
def new(me: Recipient) -> ResponseReturnValue:
    form = NameForm()
    if form.was_sent():
        with form.showing_refusals():
            project = projects.create(me.id, form.name.data)
            return done("The project is created.", ".show", project_id=project.id)
    return form.page("projects/name.html", project=None)


@bp.route(_PROJECT, methods=["GET", "POST"])
@account_required
def show(me: Recipient, project_id: str) -> ResponseReturnValue:
    project, form = access.joined_by(me.id, project_id), InviteForm()
    if form.was_sent():
        with form.showing_refusals():
            invite = invites.send(me.id, project_id, form.email.data)
            return done(f"{invite.email} is invited.", ".show", project_id=project_id)
    return form.page(
        "projects/show.html", me=me, project=project, invites=invites.pending_for(project)
    )


@bp.route(f"{_PROJECT}/rename", methods=["GET", "POST"])
@account_required
def rename(me: Recipient, project_id: str) -> ResponseReturnValue:
    project = access.owned_by(me.id, project_id)
    form = NameForm(name=project.name)
    if form.was_sent():
        with form.showing_refusals():
            projects.rename(me.id, project_id, form.name.data)
            return done("The project is renamed.", ".show", project_id=project_id)
    return form.page("projects/name.html", project=project)


@bp.route(f"{_PROJECT}/delete", methods=["GET", "POST"])
@account_required
def delete(me: Recipient, project_id: str) -> ResponseReturnValue:
    project, form = access.owned_by(me.id, project_id), Form()
    if form.was_sent():
        name = project.name
        projects.delete(me.id, project_id)
        return done(f"{name} is deleted.")
    return form.page("projects/delete.html", project=project)


@bp.post(f"{_PROJECT}/members/remove")
@account_required
def remove_member(me: Recipient, project_id: str) -> ResponseReturnValue:
    member_id = request.form.get("user", me.id)
    projects.remove_member(me.id, project_id, member_id)
    if member_id == me.id:
        return done("You have left the project.")
    return done("They are no longer in this project.", ".show", project_id=project_id)
