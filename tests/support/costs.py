"""The work that a database does for a statement, in its own steps or rows."""

from noticebar.db.dialects import driver


def work_of(connection, statement, parameters):
    if connection.dialect.name == "sqlite":
        steps = []
        driver(connection).set_progress_handler(lambda: steps.append(1), 1)
        connection.exec_driver_sql(statement, parameters).all()
        driver(connection).set_progress_handler(None, 1)
        return len(steps)

    def rows_in(node):
        own = (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)) * node["Actual Loops"]
        return own + sum(map(rows_in, node.get("Plans", ())))

    explain = "EXPLAIN (ANALYZE, FORMAT JSON) " + statement
    return rows_in(connection.exec_driver_sql(explain, parameters).scalar()[0]["Plan"])
