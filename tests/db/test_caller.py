import gc

from flask_sqlalchemy import SQLAlchemy

from noticebar.db import caller


def test_a_session_is_watched_once_even_where_an_earlier_one_was_in_memory():
    listeners = set()
    # A host's tests make many. One's class outlives its address until the collector runs.
    gc.disable()
    try:
        db = SQLAlchemy()
        for _ in range(50):
            db.session = db._make_scoped_session({})
            caller.watch(db), caller.watch(db)
            listeners.add(len(db.session.session_factory().dispatch.after_flush))
    finally:
        gc.enable()

    assert listeners == {1}
