"""A private Postfix on loopback, which delivers to a folder and can send nothing anywhere else.

It has its own configuration and queue, and no SMTP client. Postfix insists on being root, so it
runs under fakeroot, as an ordinary user.
"""

import email
import email.policy
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import trustme

from tests.support.processes import free_port, is_listening, program, wait_until

DOMAIN, USER, PASSWORD = "example.org", "noticebar", "right"

_MAIN = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = /dev/stdout
import_environment = MAIL_CONFIG MAIL_LOGTAG POSTLOG_SERVICE POSTLOG_HOSTNAME
    LD_PRELOAD LD_LIBRARY_PATH FAKEROOTKEY FAKED_MODE
myhostname = mail.example.org
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtpd_peername_lookup = no
smtpd_error_sleep_time = 0
in_flow_delay = 0
mydestination =
alias_maps =
default_transport = error:this server relays nowhere
relay_transport = $default_transport

virtual_mailbox_domains = {domain}
virtual_mailbox_base = {folder}/mail
virtual_mailbox_maps = inline:{{ ada@{domain}=inbox/, grace@{domain}=inbox/ }}
virtual_uid_maps = static:65534
virtual_gid_maps = static:65534

smtpd_tls_security_level = encrypt
smtpd_tls_chain_files = {folder}/server.pem
smtpd_sasl_auth_enable = yes
smtpd_sasl_local_domain = {domain}
cyrus_sasl_config_path = {folder}/sasl
smtpd_client_restrictions = permit_sasl_authenticated, reject
smtpd_relay_restrictions = reject_unauth_destination
"""
_MASTER = """
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
tlsmgr unix - - n 1000? 1 tlsmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
error unix - - n - - error
virtual unix - n n - - virtual
anvil unix - - n - 1 anvil
postlog unix-dgram n - n - 1 postlogd
"""
_SASL = """
pwcheck_method: auxprop
auxprop_plugin: sasldb
sasldb_path: {folder}/passwords
mech_list: PLAIN LOGIN
"""
_START = """
echo {password} | {saslpasswd} -p -c -f passwords -u {domain} {user}
cd queue && mkdir active bounce corrupt defer deferred hold incoming pid private public trace
cd .. && mkdir data mail && chown -R postfix data queue/*
exec {daemons}/master -c {folder} -s
"""


class Postfix:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        #: The certificate to trust, for SSL_CERT_FILE.
        self.authority = folder / "authority.pem"

    def config(self, password=PASSWORD):
        return {
            "NOTICEBAR_SMTP_URL": f"smtp://{USER}:{password}@127.0.0.1:{self.port}",
            "NOTICEBAR_MAIL_FROM": f"Example <notices@{DOMAIN}>",
            "NOTICEBAR_PUBLIC_URL": f"https://notices.{DOMAIN}",
        }

    def take_mail(self, count):
        """Wait for so many deliveries, and empty the folder."""
        new = self.folder / "mail/inbox/new"
        wait_until(lambda: len(list(new.glob("*"))) >= count, "Postfix to deliver")
        files = list(new.glob("*"))
        mails = [
            email.message_from_bytes(f.read_bytes(), policy=email.policy.default) for f in files
        ]
        for file in files:
            file.unlink()
        return mails

    def configure(self):
        """Write its files, and give the script that starts it."""
        folder = self.folder
        daemons = subprocess.check_output(
            [program("postconf"), "-dh", "daemon_directory"], text=True
        )
        facts = {
            "folder": folder,
            "port": self.port,
            "domain": DOMAIN,
            "user": USER,
            "password": PASSWORD,
            "daemons": daemons.strip(),
            "saslpasswd": program("saslpasswd2"),
        }
        for name in ("queue", "sasl"):
            (folder / name).mkdir()
        files = {"main.cf": _MAIN, "master.cf": _MASTER, "sasl/smtpd.conf": _SASL}
        for name, text in files.items():
            (folder / name).write_text(text.format(**facts))
            # Postfix waits for a file that has just been written to cool off.
            os.utime(folder / name, (1, 1))
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        server = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
        server.write_to_path(folder / "server.pem")
        return _START.format(**facts)


@contextmanager
def running_postfix():
    with tempfile.TemporaryDirectory(prefix="noticebar-postfix-") as name:
        postfix, user = Postfix(Path(name)), "nobody" if os.geteuid() == 0 else None
        command = [program("fakeroot"), "sh", "-ec", postfix.configure()]
        log = postfix.folder / "log"
        log.touch()
        if user:
            for path in [postfix.folder, *postfix.folder.rglob("*")]:
                shutil.chown(path, user)
        with log.open("ab") as output:
            process = subprocess.Popen(
                command, cwd=name, user=user, stdout=output, stderr=output, start_new_session=True
            )
        try:
            wait_until(lambda: is_listening(postfix.port) or process.poll() is not None, "Postfix")
            assert process.poll() is None, log.read_text()
            yield postfix
        finally:
            _stop(process)
            print(log.read_text())


def _stop(process):
    # fakeroot ends its own helper once the master has gone.
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.send_signal(signal.SIGKILL)
    process.wait()
