"""Brings a database up to date, once, however many processes start together."""

from dataclasses import dataclass

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from noticebar.core.folders import MIGRATIONS
from noticebar.core.runtime import Runtime
from noticebar.core.settings import SetupError
from noticebar.db.database import Database

_WAIT_SECONDS = 600


@dataclass(frozen=True)
class History:
    """One line of migrations: a folder of `migrations/`, and the table that says how far it ran."""

    folder: str
    version_table: str

    def config(self) -> Config:
        config = Config(attributes={"version_table": self.version_table})
        for option, path in [("script_location", ""), ("version_locations", self.folder)]:
            config.set_main_option(option, str(MIGRATIONS / path).replace("%", "%%"))
        config.set_main_option("path_separator", "newline")
        # The same, before Alembic 1.16. By default it would split a path at its spaces.
        config.set_main_option("version_path_separator", "os")
        return config

    def is_current(self, connection: Connection) -> bool:
        """Raises SetupError for a database that a newer release has migrated."""
        scripts = ScriptDirectory.from_config(self.config())
        context = MigrationContext.configure(connection, opts={"version_table": self.version_table})
        stored = context.get_current_revision()
        if stored and stored not in {script.revision for script in scripts.walk_revisions()}:
            raise SetupError(
                f"The database is from a newer release of Noticebar (format {stored}) and was "
                "left untouched. Install that release, or restore a backup made with this one."
            )
        return stored == scripts.get_current_head()


NOTICEBAR = History("noticebar", "noticebar_version")


def upgrade_extension(current: Runtime) -> None:
    upgrade(current.database, NOTICEBAR, is_ours_alone=current.has_own_database)


def upgrade(database: Database, *histories: History, is_ours_alone: bool = False) -> None:
    with database.read() as connection:
        database.dialect.check_server(connection)
        behind = [history for history in histories if not history.is_current(connection)]
        if is_ours_alone:
            database.dialect.set_up_database(connection)
    if not behind:
        return
    with database.write(wait=_WAIT_SECONDS) as connection:
        database.dialect.lock_for_migration(connection)
        for history in behind:
            config = history.config()
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
