"""A slow network between a browser and a test's server, for requests and sockets alike."""

import asyncio
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

ROUND_TRIP_SECONDS = 0.2


async def _relay(reader, writer):
    loop, on_the_way = asyncio.get_running_loop(), asyncio.Queue()

    async def deliver():
        while True:
            arrives_at, data = await on_the_way.get()
            await asyncio.sleep(arrives_at - loop.time())
            if not data:
                return writer.close()
            writer.write(data)

    delivering = asyncio.create_task(deliver())
    with suppress(OSError):
        while data := await reader.read(65_536):
            on_the_way.put_nowait((loop.time() + ROUND_TRIP_SECONDS / 2, data))
    on_the_way.put_nowait((0, b""))
    await delivering


@pytest.fixture
def with_latency():
    """with_latency(url) gives another address for the same server, 200 ms away."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    servers, writers = [], []

    def run(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    def slow(url):
        async def connect(*browser):
            server = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
            writers.extend([browser[1], server[1]])
            await asyncio.gather(_relay(browser[0], server[1]), _relay(server[0], browser[1]))

        servers.append(run(asyncio.start_server(connect, "127.0.0.1", 0)))
        return f"http://127.0.0.1:{servers[-1].sockets[0].getsockname()[1]}"

    async def close():
        for each in servers + writers:
            each.close()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    yield slow
    run(close())
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
