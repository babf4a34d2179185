"""A mail server that keeps what it gets in a Maildir: `python -m … MAILDIR PORT`.

While there is a file `hold` in the Maildir, it takes a message but never answers, and says so
with a file `holding`. If `hold` says "keep", it has stored that message.
"""

import asyncio
import sys
from pathlib import Path

from aiosmtpd.handlers import Mailbox
from aiosmtpd.smtp import SMTP


class Holding(Mailbox):
    async def handle_DATA(self, server, session, envelope):
        hold = Path(self.mail_dir, "hold")
        if not hold.exists():
            return await super().handle_DATA(server, session, envelope)
        if hold.read_text() == "keep":
            await super().handle_DATA(server, session, envelope)
        hold.with_name("holding").touch()
        await asyncio.Event().wait()


async def serve(maildir, port):
    handler = Holding(maildir)
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(handler, hostname="localhost"), "127.0.0.1", int(port)
    )
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
