import sqlalchemy as sa

from noticebar.core.runtime import runtime
from noticebar.db.feed import feed
from noticebar.db.prepared import Prepared, param


def test_a_parameter_may_be_named_like_a_column_that_is_set_to_a_constant(app):
    @Prepared
    def set_version(sql):
        update = feed.update().where(feed.c.version == param("version", sa.BigInteger))
        return update.values(version=7).returning(feed.c.version)

    with runtime().database.write() as connection:
        assert set_version(connection, version=0) == [(7,)]
