"""The people, projects, notices and broadcasts that a demo starts with."""

from contextlib import AbstractContextManager
from datetime import timedelta
from typing import NamedTuple

from noticebar import mark_read, notify, resolve
from noticebar.broadcasts import store
from noticebar.channels.push import devices, local_service
from noticebar.channels.push.subscription import Subscription
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.site.accounts import people
from noticebar.site.factory import create_app
from noticebar.site.projects import invites, projects


class Person(NamedTuple):
    id: str
    email: str
    name: str


ADA = Person("ada", "ada@example.org", "Ada Lovelace")
GRACE = Person("grace", "grace@example.org", "Grace Hopper")
ALAN = Person("alan", "alan@example.org", "Alan Turing")
MARY = Person("mary", "mary@example.org", "Mary Somerville")
ADMIN = Person("admin", "admin@example.org", "Site Admin")


def create_installation() -> None:
    # A notice from before mail was set up is never mailed, so the site is older than them all.
    with _ago(days=30):
        app = create_app()
    with app.app_context():
        _people()
        _last_week()
        _today()
        _broadcasts()


def _people() -> None:
    with _ago(days=30):
        for person in (ADMIN, ADA, GRACE, ALAN, MARY):
            tags = ["org:analytical"] if person in (ADA, MARY) else []
            people.add(
                person.email, person.name, user_id=person.id, is_admin=person is ADMIN, tags=tags
            )
    # So that push has somewhere to go before anybody turns it on.
    for origin in runtime().settings.push_origins:
        subscription = Subscription.model_validate(local_service.subscription(origin, ADA.id))
        devices.add(ADA.id, subscription, site="localhost", browser="Demo")


def _ago(**span: float) -> AbstractContextManager[None]:
    then = clock.now() - timedelta(**span)
    return clock.read_from(lambda: then)


def _project(name: str, owner: Person, *members: Person) -> None:
    project_id = projects.create(owner.id, name).id
    for member in members:
        invite = invites.send(owner.id, project_id, member.email)
        invites.answer(member.id, invite.token, "accepted")
    mark_read(owner.id, group_key=invites.joined_group(project_id))


def _last_week() -> None:
    with _ago(days=6):
        _project("Grant proposal", GRACE, ADA, ALAN, MARY, ADMIN)
    with _ago(days=3):
        _project("Onboarding guide", ADMIN, GRACE)
        full = {"projectName": "Grant proposal", "projectId": "1"}
        notify(ADA.id, "notification_tpds_file_limit", full, key="tpdsFileLimit-ada")
        resolve("tpdsFileLimit-ada", user_id=ADA.id)
    with _ago(days=1):
        _project("Thesis draft", ADA)
        approved = {"title": "Mary approved your changes to Note F", "level": "success"}
        notify(ADA.id, "message", approved, key="approval-1")
        mark_read(ADA.id, key="approval-1")


def _today() -> None:
    with _ago(minutes=95):
        data = {"title": "Your export is ready", "body": "It is kept for seven days."}
        notify(ADA.id, "message", data | {"level": "success"})
    with _ago(minutes=62):
        notify(ADA.id, "dropbox_unlinked_because_full", key="dropbox-unlinked")
    with _ago(minutes=35):
        data = {"title": "Alan mentioned you in Grant proposal", "body": "“Is the budget final?”"}
        notify(ADA.id, "message", data)
        notify(
            ADMIN.id, "message", {"title": "Last night's backup is complete", "level": "success"}
        )
    with _ago(minutes=12):
        _project("Analytical Engine, Note G", ADA, MARY, ALAN)
    for minutes in range(13, 1, -1):
        with _ago(minutes=minutes):
            reason = "The mailbox is full" if minutes % 2 == 0 else "The connection timed out"
            data = {"title": "Messages could not be sent", "body": reason}
            notify(ADA.id, "message", data | {"level": "warning"}, group_key="bounces")
    invites.send(GRACE.id, projects.create(GRACE.id, "Compiler Notes").id, ADA.email)


def _broadcasts() -> None:
    hour = (clock.now() + timedelta(minutes=30)).replace(minute=0, second=0, microsecond=0)
    upgrade = {
        "title": "Database upgrade",
        "message": "Projects will be **read-only** for half an hour.",
        "translations": {
            "ar": {
                "title": "ترقية قاعدة البيانات",
                "message": "ستكون المشاريع **للقراءة فقط** لمدة نصف ساعة.",
            },
            "de": {
                "title": "Datenbank-Upgrade",
                "message": "Projekte sind eine halbe Stunde **schreibgeschützt**.",
            },
            "es": {
                "title": "Actualización de la base de datos",
                "message": "Los proyectos serán de **solo lectura** durante media hora.",
            },
            "fr": {
                "title": "Mise à niveau de la base de données",
                "message": "Les projets seront en **lecture seule** pendant une demi-heure.",
            },
            "ja": {
                "title": "データベースの更新",
                "message": "プロジェクトは30分間**読み取り専用**になります。",
            },
            "pt_BR": {
                "title": "Atualização do banco de dados",
                "message": "Os projetos ficarão **somente leitura** por meia hora.",
            },
            "zh_Hans": {"title": "数据库升级", "message": "项目将在半小时内处于**只读**状态。"},
        },
        "level": "maintenance",
        "audience": "everyone",
        "work_starts_at": hour + timedelta(hours=3),
        "work_ends_at": hour + timedelta(hours=3, minutes=30),
    }
    survey = {
        "title": "Tell us what you think",
        "message": "The yearly survey takes five minutes.",
        "starts_at": hour + timedelta(days=2),
        "ends_at": hour + timedelta(days=9),
    }
    draft = {"title": "New export formats", "message": "EPUB and `.docx` are here.", "draft": True}
    offer = {
        "title": "Your organisation has more room",
        "message": "Only people with the tag `org:analytical` see this, on a project's page.",
        "tags": ["org:analytical"],
        "paths": ["/projects/*"],
    }
    for broadcast in (draft, survey, offer, upgrade):
        store.create(store.NewBroadcast.model_validate(broadcast))
