"""Hosts that cannot hold Noticebar's tables: one on MariaDB, and one with no SQLAlchemy."""

import stat
from contextlib import suppress

import pytest
import sqlalchemy as sa
from flask import Flask, render_template_string
from flask_sqlalchemy import SQLAlchemy

from noticebar import Noticebar, Recipient, notify, resolve
from noticebar.core.settings import SetupError
from noticebar.testing import create_tables, run_background_work
from tests.support.apps import HELLO, Person
from tests.support.docs import code_blocks
from tests.support.host import PAGE


def create_shop(tmp_path, hosts_url=None):
    app = Flask("shop", instance_path=str(tmp_path / "instance"))
    app.config.update(SECRET_KEY="shop", TESTING=True, SQLALCHEMY_DATABASE_URI=hosts_url)
    app.get("/")(lambda: render_template_string(PAGE))
    return app, hosts_url and SQLAlchemy(app)


@pytest.fixture
def shop(tmp_path, mariadb_url, database_url):
    app, db = create_shop(tmp_path, mariadb_url)

    class Order(db.Model):
        id = sa.Column(sa.Integer, primary_key=True)
        paid = sa.Column(sa.Boolean, default=False)

    Noticebar(app, db, database_url=database_url)
    create_tables(app)
    with app.app_context():
        db.create_all()
        db.session.add(Order(id=1))
        db.session.commit()
        app.session, app.Order, app.ada = db.session, Order, Person(app, "ada")
        yield app
        db.session.remove()
        db.drop_all()
        db.engine.dispose()
    app.extensions["noticebar"].database.close()


WRITES = {
    "an object": lambda shop: shop.session.add(shop.Order(id=2)),
    "a statement": lambda shop: shop.session.execute(sa.update(shop.Order).values(paid=True)),
    "plain SQL": lambda shop: shop.session.execute(sa.text("/* x */ UPDATE `order` SET paid = 1")),
    "RETURNING": lambda shop: shop.session.execute(sa.delete(shop.Order).returning(shop.Order.id)),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_rolled_back_transaction_sends_nothing_and_a_committed_one_once(shop, write):
    for end in (shop.session.rollback, shop.session.commit):
        write(shop)
        assert notify("ada", "message", HELLO).status == "queued"
        assert shop.ada.unread() == []
        end()
    shop.session.commit()
    run_background_work(shop)

    assert len(shop.ada.unread()) == 1


def test_after_a_mere_read_a_call_does_not_wait_for_a_commit(shop):
    shop.session.get(shop.Order, 1)

    assert notify("ada", "message", HELLO).status == "created"


def test_calls_keep_their_order_and_a_savepoint_takes_its_own_with_it(shop):
    shop.session.add(shop.Order(id=2))
    notify("ada", "message", {"title": "Resolved"}, key="k")
    with suppress(KeyError), shop.session.begin_nested():
        with shop.session.begin_nested():
            notify("ada", "message", {"title": "Undone"})
        raise KeyError
    with shop.session.begin_nested():
        notify("ada", "message", {"title": "Kept"})
    resolve("k", user_id="ada")
    shop.session.commit()

    assert [notice.data["title"] for notice in shop.ada.unread()] == ["Kept"]


def test_a_host_on_mariadb_is_told_what_to_do(tmp_path, mariadb_url):
    with pytest.raises(SetupError, match=r"not mysql.*database_url="):
        Noticebar(*create_shop(tmp_path, mariadb_url))


def test_a_host_with_no_sqlalchemy_gets_a_private_file_in_its_instance_folder(tmp_path):
    app, _ = create_shop(tmp_path)
    (line,) = (block for block in code_blocks("docs/flask.md", "python") if "database_url" in block)
    names = {"app": app, "Noticebar": Noticebar}
    exec(line, names)
    names["noticebar"].current_recipient(lambda: Recipient("ada"))
    with app.app_context():
        assert app.test_cli_runner().invoke(args="noticebar upgrade").exit_code == 0
        assert notify("ada", "message", HELLO).status == "created"
        run_background_work(app)

    assert "Hello" in app.test_client().get("/").text
    assert stat.S_IMODE((tmp_path / "instance/noticebar.db").stat().st_mode) == 0o600
    assert (tmp_path / "instance/noticebar.db-wal").exists()


def test_a_wrong_url_is_named_and_not_repeated(tmp_path):
    app, _ = create_shop(tmp_path)
    with pytest.raises(SetupError, match="database_url must look like") as refusal:
        Noticebar(app, database_url="mysql://shop:hunter2@127.0.0.1/shop")

    assert "hunter2" not in str(refusal.value)
