"""A Flask-Login app with a Celery task, and Noticebar mounted in it. See docs/flask.md."""

import os

from celery import Celery
from flask import Flask, redirect, render_template, request
from flask_login import LoginManager, UserMixin, current_user, login_required, login_user
from flask_sqlalchemy import SQLAlchemy
from flask_wtf import CSRFProtect

from noticebar import Noticebar, Recipient, notify

app = Flask(__name__)
app.secret_key = os.environ["SECRET_KEY"]
app.config["SQLALCHEMY_DATABASE_URI"] = os.environ.get("DATABASE_URL", "sqlite:///example.db")
app.config["NOTICEBAR_BASE_TEMPLATE"] = "base.html"
db = SQLAlchemy(app)
CSRFProtect(app)
login_manager = LoginManager(app)
celery = Celery(__name__, broker=os.environ.get("REDIS_URL", "redis://127.0.0.1:6379"))


class User(UserMixin, db.Model):
    id = db.Column(db.Integer, primary_key=True)
    email = db.Column(db.String, nullable=False)
    is_admin = db.Column(db.Boolean, nullable=False, default=False)


@login_manager.user_loader
def load_user(user_id: str) -> User | None:
    return db.session.get(User, int(user_id))


noticebar = Noticebar(app, db)


@noticebar.current_recipient
def current_recipient() -> Recipient | None:
    if current_user.is_authenticated:
        return Recipient(current_user.id, email=current_user.email, is_admin=current_user.is_admin)


@noticebar.find_recipient
def address_for_mail(user_id: str) -> Recipient | None:
    if user := load_user(user_id):
        return Recipient(user.id, email=user.email)


@celery.task(bind=True, name="export")
def export(task, user_id: int) -> None:
    with app.app_context():
        # Celery may run a task twice. With its id as the dedupe key, the user hears of it once.
        notify(user_id, "export_ready", {"rows": 1200}, dedupe_key=f"export:{task.request.id}")


@app.get("/")
def home():
    return render_template("home.html", users=db.session.scalars(db.select(User)))


@app.post("/sign-in")
def sign_in():
    # A real app checks a password here.
    login_user(db.get_or_404(User, request.form["user"]))
    return redirect("/")


@app.post("/exports")
@login_required
def start_export():
    export.delay(current_user.id)
    return "", 204


@app.cli.command()
def seed() -> None:
    """Create the example's own table and its two users."""
    db.create_all()
    db.session.merge(User(id=1, email="ada@example.org", is_admin=True))
    db.session.merge(User(id=2, email="grace@example.org"))
    db.session.commit()
