import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from noticebar.core.runtime import runtime
from noticebar.core.settings import SetupError
from noticebar.db import migrate
from noticebar.db.tables import TABLE_PREFIX, metadata


def test_the_migrations_make_exactly_the_tables_of_the_models(app):
    options = {
        "version_table": migrate.NOTICEBAR.version_table,
        "include_name": lambda name, type_, _: type_ != "table" or name.startswith(TABLE_PREFIX),
    }
    with runtime().database.read() as connection:
        context = MigrationContext.configure(connection, opts=options)

        assert compare_metadata(context, metadata) == []
    assert all(name.startswith(TABLE_PREFIX) for name in metadata.tables)


def test_partial_indexes_have_the_conditions_of_the_models(app):
    """Alembic does not compare these, so build the models' indexes and compare the SQL."""
    definitions = {
        "sqlite": "SELECT sql FROM sqlite_master WHERE type = 'index' AND sql NOT NULL",
        "postgresql": "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
    }
    with runtime().database.write() as connection:
        query = sa.text(definitions[connection.dialect.name])
        migrated = set(connection.scalars(query))
        for index in (index for table in metadata.tables.values() for index in table.indexes):
            index.drop(connection)
            index.create(connection)
        modelled = set(connection.scalars(query))

    assert {sql.replace('"', "") for sql in migrated} == {sql.replace('"', "") for sql in modelled}


def test_a_database_from_a_newer_release_is_refused(app):
    with runtime().database.write() as connection:
        connection.exec_driver_sql("UPDATE noticebar_version SET version_num = '9999'")

    with pytest.raises(SetupError, match="newer release"):
        migrate.upgrade(runtime().database, migrate.NOTICEBAR)
