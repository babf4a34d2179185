"""The real nginx, running the files in deploy/nginx/ with only addresses and paths changed."""

import pytest
import trustme

from tests.support.processes import ROOT, free_port, program

_MAIN = """
daemon off;
master_process off;
pid {folder}/pid;
error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path {folder};
    proxy_temp_path {folder};
    fastcgi_temp_path {folder};
    uwsgi_temp_path {folder};
    scgi_temp_path {folder};
    {servers}
}}
"""
REFUSE_UPGRADES = {"proxy_set_header Upgrade $http_upgrade;": ""}


def sample(name, changes):
    text = (ROOT / "deploy/nginx" / name).read_text()
    for old, new in changes.items():
        assert old in text, f"{name} no longer has {old!r}"
        text = text.replace(old, new)
    return text


class Nginx:
    def __init__(self, start_server, folder):
        folder.mkdir()
        self._start_server, self._folder = start_server, folder
        self.port = free_port()
        self.root_url = f"https://127.0.0.1:{self.port}"
        self.sub_path_url = f"http://127.0.0.1:{self.port}/tools/notices"
        self.authority = folder / "authority.pem"
        self.server = None

    def at_root(self, site, changes=None):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        issued = authority.issue_cert("127.0.0.1")
        issued.cert_chain_pems[0].write_to_path(self._folder / "fullchain.pem")
        issued.private_key_pem.write_to_path(self._folder / "privkey.pem")
        here = {
            "127.0.0.1:8000": f"127.0.0.1:{site.server.port}",
            "listen 80;": f"listen 127.0.0.1:{free_port()};",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/ssl/noticebar": str(self._folder),
        }
        self._run(sample("noticebar.conf", (changes or {}) | here))

    def under_sub_path(self, site, changes=None):
        here = {"127.0.0.1:8000": f"127.0.0.1:{site.server.port}"}
        location = sample("noticebar-sub-path.conf", (changes or {}) | here)
        elsewhere = "location / { return 404; }"
        self._run(f"server {{ listen 127.0.0.1:{self.port}; {elsewhere}\n{location} }}")

    def stop(self):
        if self.server:
            self.server.kill()

    def _run(self, servers):
        self.stop()
        config = self._folder / "nginx.conf"
        config.write_text(_MAIN.format(folder=self._folder, servers=servers))
        command = [program("nginx"), "-e", "stderr", "-p", self._folder, "-c", config]
        self.server = self._start_server(command, self.port)


@pytest.fixture
def nginx(start_server, tmp_path):
    proxy = Nginx(start_server, tmp_path / "nginx")
    yield proxy
    proxy.stop()
