"""websockets on uvloop. The query of GET /send goes to every socket."""

import sys

import uvloop
from websockets.asyncio.server import broadcast, serve


async def main() -> None:
    def send(connection, request):
        if request.path.startswith("/send"):
            broadcast(server.connections, request.path.partition("?")[2])
            return connection.respond(200, "")

    async def greet(connection):
        await connection.send("ready")
        await connection.wait_closed()

    address = "127.0.0.1", int(sys.argv[1])
    async with serve(greet, *address, process_request=send, backlog=4096) as server:
        await server.serve_forever()


uvloop.run(main())
