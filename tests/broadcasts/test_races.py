import multiprocessing

from noticebar import Recipient
from noticebar.broadcasts import dismissing, store
from noticebar.broadcasts.models import Dismissal
from tests.support.apps import rows
from tests.support.broadcasts import edit, publish
from tests.support.host import create_host

PROCESSES = 3


def racer(database_url, shared, number, start, results):
    def wins(write):
        start.wait(120)
        try:
            write()
        except store.Conflict:
            return False
        return True

    with create_host(database_url, NOTICEBAR_DATABASE_WAIT_SECONDS=60).app_context():
        same_form = store.NewBroadcast(title="Sent thrice")
        created = wins(lambda: store.create(same_form, broadcast_id="a" * 24))
        edited = wins(lambda: edit(shared, title=f"By {number}", version=shared.version))
        wins(lambda: dismissing.dismiss(Recipient("ada"), shared.id, 0))
        results.put((number, created, edited))


def test_racing_processes_publish_once_edit_once_and_dismiss_once(app, database_url):
    shared, spawn = publish(), multiprocessing.get_context("spawn")
    start, results = spawn.Barrier(PROCESSES), spawn.Queue()
    racers = [
        spawn.Process(
            target=racer, args=[database_url, shared, number, start, results], daemon=True
        )
        for number in range(PROCESSES)
    ]
    for each in racers:
        each.start()
    outcomes = [results.get(timeout=180) for _ in racers]
    for each in racers:
        each.join()

    (editor,) = [number for number, _, edited in outcomes if edited]
    assert sum(created for _, created, _ in outcomes) == 1
    assert [each.title for each in store.page().broadcasts] == ["Sent thrice", f"By {editor}"]
    assert len(rows(Dismissal)) == 1
