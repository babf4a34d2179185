"""A team's message board. `python examples/run.py fastapi` runs this."""

import os
import secrets
import sqlite3
from contextlib import closing
from hashlib import scrypt
from pathlib import Path
from typing import Annotated

import notices
import uvicorn
from fastapi import BackgroundTasks, Depends, FastAPI, Form, HTTPException, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse, RedirectResponse
from fastapi.templating import Jinja2Templates
from starlette.middleware.sessions import SessionMiddleware

HERE, SALT = Path(__file__).parent, secrets.token_bytes()
app = FastAPI()
# The cookie is SameSite=Lax, so another site's form cannot post with it.
app.add_middleware(SessionMiddleware, secret_key=os.environ["SECRET_KEY"])
templates = Jinja2Templates(HERE / "templates")
templates.env.globals["noticebar_url"] = notices.URL


def hashed(password):
    return scrypt(password.encode(), salt=SALT, n=2**14, r=8, p=1)


ACCOUNTS = {"ada": hashed("example"), "grace": hashed("example")}


def query(statement, *values):
    with closing(sqlite3.connect("board.db")) as database, database:
        return database.execute(statement, values).fetchall()


def signed_in(request: Request):
    if "user" not in request.session:
        raise HTTPException(303, headers={"Location": "/sign-in"})
    return request.session["user"]


User = Annotated[str, Depends(signed_in)]
Typed = Annotated[str, Form(max_length=500)]


def render(request, template, **values):
    policy = {"Content-Security-Policy": notices.POLICY}
    return templates.TemplateResponse(request, template, values, headers=policy)


@app.get("/")
def board(request: Request, user: User):
    return render(request, "board.html", posts=query("SELECT * FROM posts ORDER BY id DESC"))


@app.post("/")
def post(user: User, text: Typed, tasks: BackgroundTasks):
    [(post_id,)] = query("INSERT INTO posts (author, text) VALUES (?, ?) RETURNING id", user, text)
    # The post is committed, and this runs after the response.
    tasks.add_task(
        notices.call,
        "POST",
        "/notices",
        user_ids=[name for name in ACCOUNTS if name != user],
        data={"title": f"{user.title()} posted", "body": text, "url": f"/#post-{post_id}"},
        group_key=f"posts-by:{user}",
        dedupe_key=f"post:{post_id}",
    )
    return RedirectResponse("/", 303)


@app.get("/notifications")
def notifications(request: Request, user: User):
    return render(request, "notifications.html")


@app.get("/sign-in")
def sign_in_form(request: Request):
    return render(request, "sign_in.html")


@app.post("/sign-in")
def sign_in(request: Request, username: Typed, password: Typed, tasks: BackgroundTasks):
    user = username.strip().lower()
    if not secrets.compare_digest(hashed(password), ACCOUNTS.get(user, b"")):
        return render(request, "sign_in.html", typed=username)
    request.session["user"] = user
    tasks.add_task(notices.call, "PUT", f"/users/{user}", email=f"{user}@example.org")
    return RedirectResponse("/", 303)


@app.post("/sign-out")
def sign_out(request: Request):
    request.session.clear()
    return RedirectResponse("/sign-in", 303)


@app.get("/noticebar-token")
def token(user: User):
    return PlainTextResponse(notices.token_for(user), headers={"Cache-Control": "no-store"})


@app.get("/noticebar-worker.js")
def push_worker():
    return Response(notices.PUSH_WORKER, media_type="text/javascript")


@app.get("/site.css")
def styles():
    return FileResponse(HERE.parent / "site.css")


if __name__ == "__main__":
    query("CREATE TABLE IF NOT EXISTS posts (id INTEGER PRIMARY KEY, author TEXT, text TEXT)")
    uvicorn.run(app, port=int(os.environ["PORT"]), log_level="warning")
