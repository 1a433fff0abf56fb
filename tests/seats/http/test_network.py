"""Proxies and certificates, which every HTTP client takes from one place."""

import socket
import socketserver
import ssl
import subprocess
import threading

import httpx
import pytest

from council import network
from council.app.pull_request.forge import Refused
from council.forges.github.forge import GitHub
from tests.conftest import REAL_ENVIRON
from tests.seats.contract import GOOD, ask, failure
from tests.seats.http.peer import Peer


def github(peer):
    environ = {"GITHUB_API_URL": peer.url, "GITHUB_REPOSITORY": "a/b", "GITHUB_TOKEN": "token"}
    return GitHub(environ, "council", print)


@pytest.fixture(autouse=True)
def remote(monkeypatch):
    """Makes the local servers count as remote, so that proxies apply to them."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr(network, "is_loopback", lambda host: False)


@pytest.mark.parametrize(
    ("no_proxy", "url", "direct"),
    [
        ("fd00::/8", "https://[fd12::1]/", True),
        ("[fd00::]/8", "https://[fd12::1]/", True),
        ("fd00::/8,::1,[::1],10.0.0.0/8", "https://api.example/", False),
        ("10.0.0.0/8", "https://10.1.2.3/", True),
        ("10.0.0.0/8", "https://192.0.2.1/", False),
        ("[fd12::1]:8443", "https://[fd12::1]:8443/", True),
        ("a.example, .Corp.example", "https://llm.corp.example/", True),
        ("*.corp.example", "https://llm.corp.example/", True),
        ("corp.example", "https://notcorp.example/", False),
        ("corp.example:443", "https://corp.example/", True),
        ("corp.example:8000", "https://corp.example/", False),
        ("https://corp.example/", "https://corp.example/", True),
        ("<local>;*", "https://corp.example/", True),
        (",.,[,:::,a:b,é", "https://corp.example/", False),
    ],
)
def test_no_proxy(monkeypatch, no_proxy, url, direct):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.example:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert network.proxy_for(httpx.URL(url)) == (None if direct else "http://proxy.example:3128")


@pytest.mark.parametrize("unused", ["socks5://{}", "socks4://{}", "http://["])
def test_a_variable_that_is_not_used_does_no_harm(peer, monkeypatch, no_server, unused):
    monkeypatch.setenv("ALL_PROXY", unused.format(no_server))
    monkeypatch.setenv("NO_PROXY", "fd00::/8,127.0.0.0/8")
    peer.pages["/repos/a/b/x"] = {"n": 1}
    assert ask(peer.seat("openai")).text == GOOD
    assert github(peer).get(dict, "/x") == {"n": 1}


def test_an_unusable_proxy_is_named_without_its_password(peer, monkeypatch, no_server):
    monkeypatch.setenv("ALL_PROXY", f"socks4://me:hunter22@{no_server}")
    with pytest.raises(Refused) as refused:
        github(peer).write(dict, "POST", "/x")
    for error in (failure(peer.seat("openai")), refused.value):
        assert "ALL_PROXY" in str(error)
        assert "hunter22" not in str(error)


def test_a_socks_proxy_is_used(peer, monkeypatch):
    used = []

    class Socks(socketserver.BaseRequestHandler):
        def handle(self):
            for answer in (b"\5\0", b"\5\0\0\1" + bytes(6)):
                used.append(self.request.recv(300))
                self.request.sendall(answer)
            peer.finish_request(self.request, self.client_address)

    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{proxy.server_address[1]}")
        assert ask(peer.seat("openai")).text == GOOD
    assert socket.inet_aton("127.0.0.1") in used[1]


def test_a_private_certificate_is_trusted_only_once_it_is_named(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext"
    files = ("-keyout", key, "-out", certificate)
    command = [*making.split(), "subjectAltName=IP:127.0.0.1", *files]
    subprocess.run(command, env=REAL_ENVIRON, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with Peer() as peer:
        peer.socket = context.wrap_socket(peer.socket, server_side=True)
        peer.url = peer.url.replace("http:", "https:")
        assert "system's store" in failure(peer.seat("openai")).remedy
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing"))
        assert "SSL_CERT_FILE" in failure(peer.seat("openai")).message
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert ask(peer.seat("openai")).text == GOOD
