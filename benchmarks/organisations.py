"""What a page costs with a live broadcast for each of many organisations, against one."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from benchmarks.rounds import alternate, print_ratio
from benchmarks.size import scaled
from benchmarks.store import Store
from noticebar.broadcasts import store as broadcasts
from noticebar.broadcasts import user_tags
from noticebar.core.runtime import runtime
from tests.support.host import close_host, create_host

ORGANISATIONS, PAGES = scaled(1_000), scaled(200)


@contextmanager
def _pages(url: str, organisations: int) -> Iterator[Callable[[], float]]:
    """Gives a function that loads a signed-in page many times, and says what each took."""
    app = create_host(url)
    with app.app_context(), runtime().database.write(wait=120) as connection:
        for number in range(organisations):
            tags = [f"org:{number}"]
            broadcasts.put(
                connection, broadcasts.NewBroadcast(title=f"Work for {number}", tags=tags)
            )
            user_tags.replace(connection, f"user-{number}", tags)
    client = app.test_client()
    assert client.get("/as/user-0", follow_redirects=True).text.count("data-broadcast=") == 1

    def milliseconds() -> float:
        began = time.perf_counter()
        for _ in range(PAGES):
            client.get("/")
        return (time.perf_counter() - began) * 1000 / PAGES

    try:
        yield milliseconds
    finally:
        close_host(app)


def measure(store: Store, rounds: int) -> None:
    with (
        _pages(store.empty_database("many_organisations"), ORGANISATIONS) as many,
        _pages(store.empty_database("one_organisation"), 1) as one,
    ):
        times = alternate(rounds, {"many": many, "one": one})
    label = f"A page: {ORGANISATIONS:,} organisations' live broadcasts / one"
    print_ratio(label, *times.values(), "ms")
