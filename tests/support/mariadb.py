"""A real MariaDB, for a host whose own database Noticebar cannot use."""

import getpass

import pymysql
import pytest

from tests.support.processes import Server, free_port, program


@pytest.fixture(scope="session")
def mariadb_url(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("mariadb"), free_port()
    (folder / "data").mkdir()
    options = [
        "--no-defaults",
        f"--user={getpass.getuser()}",
        f"--datadir={folder / 'data'}",
        f"--socket={folder / 'socket'}",
        "--bind-address=127.0.0.1",
        f"--port={port}",
        "--skip-grant-tables",
        "--innodb-log-file-size=4M",
    ]
    server = Server([program("mariadbd"), *options], port, folder / "log").start()
    with pymysql.connect(host="127.0.0.1", port=port, user="root") as connection:
        connection.query("CREATE DATABASE shop")
    yield f"mysql+pymysql://root@127.0.0.1:{port}/shop"
    server.kill()
