"""What a page costs with a live broadcast for each of many organisations, against one.

python -m benchmarks.organisations [--organisations 1000] [--urls URL URL]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

from benchmarks.rounds import alternate, print_ratio
from noticebar.broadcasts import store, user_tags
from noticebar.core.runtime import runtime
from tests.support.host import close_host, create_host


@contextmanager
def _pages(url: str, organisations: int, pages: int) -> Iterator[Callable[[], float]]:
    """Gives a function that loads a signed-in page many times, and says what each took."""
    app = create_host(url)
    with app.app_context(), runtime().database.write(wait=120) as connection:
        for number in range(organisations):
            tags = [f"org:{number}"]
            store.put(connection, store.NewBroadcast(title=f"Work for {number}", tags=tags))
            user_tags.replace(connection, f"user-{number}", tags)
    client = app.test_client()
    assert client.get("/as/user-0", follow_redirects=True).text.count("data-broadcast=") == 1

    def milliseconds() -> float:
        began = time.perf_counter()
        for _ in range(pages):
            client.get("/")
        return (time.perf_counter() - began) * 1000 / pages

    try:
        yield milliseconds
    finally:
        close_host(app)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--organisations", type=int, default=1000)
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--urls", nargs=2, help="Two empty databases. [default: SQLite files]")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        urls = options.urls or [f"sqlite:///{folder}/{name}.db" for name in ("many", "one")]
        runs = {
            name: stack.enter_context(_pages(url, count, options.pages))
            for name, url, count in zip(
                ("many", "one"), urls, (options.organisations, 1), strict=True
            )
        }
        times = alternate(options.rounds, runs)
    label = f"a page, {options.organisations:,} organisations' broadcasts / one"
    print_ratio(label, times["many"], times["one"], "ms")


if __name__ == "__main__":
    main()
