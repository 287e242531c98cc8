"""No password goes to a server whose certificate or host key is wrong, directly or through a jump host."""

import base64

import asyncssh
import pytest

from tests.limits.servers import (
    DEVICES,
    HTTP,
    OVER_HTTPS,
    OVER_SSH,
    PASSWORD,
    Answer,
    Servers,
    certificate,
    diff,
    known,
)
from tests.support import MIXED, Site, cli

pytestmark = pytest.mark.slow

SILENT = Answer("")
STRANGER = asyncssh.generate_private_key("ssh-ed25519")
CERTIFICATES = {
    "untrusted": ({}, "other.pem", "self-signed"),
    "of another name": ({"address": "127.0.0.2"}, "ca.pem", "mismatch"),
    "expired": ({"days": -1}, "ca.pem", "expired"),
}
HOST_KEYS = {
    "wrong": (lambda port, _: known(port, STRANGER), "is not the one in"),
    "unknown": (lambda _, key: known(1, key), "no host key"),
    "revoked": (lambda port, key: f"{known(port, key)}@revoked {known(port, key)}", "no host key"),
}
ROUTES = pytest.mark.parametrize("jumps", [False, True], ids=["direct", "jump"])


@pytest.fixture
def servers(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    asyncssh.generate_private_key("ssh-ed25519").write_private_key(tmp_path / "key")
    certificate(tmp_path / "other.pem")
    with Servers(tmp_path) as running:
        yield running


def attempt(servers, platform, port, trusted="", jumps=False, jump_line=known, **settings):
    """What the user is told."""
    if jumps:
        jump = servers.ssh(SILENT, forwards=[port])
        trusted += jump_line(jump, servers.host_key)
        settings |= {"jump": f"ops@127.0.0.1:{jump}", "key_file": "key"}
    (servers.folder / "trusted").write_text(trusted)
    done = cli(*diff(platform, servers.access(port, known_hosts="trusted", **settings)))
    assert done.code == 3
    return done.said


@ROUTES
@pytest.mark.parametrize("platform", OVER_HTTPS)
def test_a_sound_certificate_gets_the_password(servers, platform, jumps):
    port = servers.plain(HTTP["deep JSON"], certificate(servers.folder / "ca.pem"))
    attempt(servers, platform, port, jumps=jumps)
    assert base64.b64encode(f"admin:{PASSWORD}".encode()) in servers.heard[-1]


@ROUTES
@pytest.mark.parametrize("platform", ["junos", "mlx5"])
def test_a_sound_host_key_gets_the_login(servers, platform, jumps):
    port = servers.ssh(SILENT)
    attempt(servers, platform, port, known(port, servers.host_key), jumps, timeout=2)
    assert ("admin" if jumps else PASSWORD) in servers.heard  # with a jump host there is a key to try first


@ROUTES
@pytest.mark.parametrize("fault", CERTIFICATES)
@pytest.mark.parametrize("platform", OVER_HTTPS)
def test_a_wrong_certificate_gets_no_request(servers, platform, fault, jumps):
    made, ca, cause = CERTIFICATES[fault]
    port = servers.plain(SILENT, certificate(servers.folder / "ca.pem", **made))
    said = attempt(servers, platform, port, jumps=jumps, ca=ca)
    assert "is not trusted" in said
    assert cause in said.replace("self signed", "self-signed")
    assert servers.heard == ["ops"] * jumps


@ROUTES
@pytest.mark.parametrize("fault", HOST_KEYS)
@pytest.mark.parametrize("platform", OVER_SSH)
def test_a_wrong_host_key_gets_no_login(servers, platform, fault, jumps):
    line, cause = HOST_KEYS[fault]
    port = servers.ssh(SILENT)
    assert cause in attempt(servers, platform, port, line(port, servers.host_key), jumps)
    assert set(servers.heard) <= {"ops"}


@pytest.mark.parametrize("fault", HOST_KEYS)
@pytest.mark.parametrize("platform", ["eos", "junos", "mlx5"])
def test_a_jump_host_with_a_wrong_key_gets_no_login(servers, platform, fault):
    line, cause = HOST_KEYS[fault]
    port = servers.ssh(SILENT)
    said = attempt(servers, platform, port, known(port, servers.host_key), True, line, ca="other.pem")
    assert "jump host" in said or "no host key" in said
    assert cause in said
    assert not servers.heard


def test_every_platform_of_the_lab_is_refused_under_a_strangers_trust(tmp_path):
    with Site(tmp_path, MIXED) as site:
        assert not any(device["error"] for device in site.diff().json["devices"].values())
        certificate(tmp_path / "other.pem")
        text = site.access.read_text()
        ports = [line.split()[0] for line in (site.lab / "known_hosts").read_text().splitlines()]
        (site.lab / "wrong").write_text("".join(f"{port} {STRANGER.export_public_key().decode()}" for port in ports))
        text = text.replace("ca: ca.pem", "ca: ../other.pem").replace("known_hosts: known_hosts", "known_hosts: wrong")
        site.access.write_text(text)
        devices = site.diff().json["devices"]
    for platform, name in DEVICES.items():
        assert ("is not trusted" if platform in OVER_HTTPS else "is not the one in") in devices[name]["error"]
