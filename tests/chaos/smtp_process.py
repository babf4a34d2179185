"""A mail server that keeps what it gets in a Maildir: `python -m … MAILDIR PORT`.

While there is a file `hold` in the Maildir, it takes a message but never answers, and says so
with a file `holding`. If `hold` says "keep", it has stored that message.

While there is a file `refuse`, such as "RCPT 554 No", it gives that answer to that command, and
adds a line to the file `refused`.
"""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from aiosmtpd.handlers import Mailbox
from aiosmtpd.smtp import SMTP


class Misbehaving(Mailbox):
    def refusal(self, command):
        with suppress(FileNotFoundError):
            refused, _, answer = Path(self.mail_dir, "refuse").read_text().partition(" ")
            if refused == command:
                with Path(self.mail_dir, "refused").open("a") as file:
                    print(answer, file=file)
                return answer
        return None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if answer := self.refusal("RCPT"):
            return answer
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if answer := self.refusal("DATA"):
            return answer
        hold = Path(self.mail_dir, "hold")
        if not hold.exists():
            return await super().handle_DATA(server, session, envelope)
        if hold.read_text() == "keep":
            await super().handle_DATA(server, session, envelope)
        hold.with_name("holding").touch()
        await asyncio.Event().wait()


async def serve(maildir, port):
    handler = Misbehaving(maildir)
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(handler, hostname="localhost"), "127.0.0.1", int(port)
    )
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
