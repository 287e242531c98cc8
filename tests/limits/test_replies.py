"""Replies that are too large or never end, through each platform's own driver."""

import pytest

from tests.limits.servers import ANSWERS, DEVICES, HTTP, Servers, diff, trickle
from tests.support import MIXED, cli

pytestmark = pytest.mark.slow


@pytest.fixture
def servers(tmp_path):
    with Servers(tmp_path) as running:
        yield running


@pytest.mark.parametrize(("platform", "name"), ANSWERS)
def test_the_device_is_reported_as_unread(servers, platform, name):
    answer = ANSWERS[platform, name]
    done = cli(*diff(platform, servers.answering(platform, answer)))
    assert done.code == 3
    assert answer.said in done.said
    assert "unexpected" not in done.said


@pytest.mark.parametrize("platform", ["eos", "junos", "mlx5"])
def test_a_handshake_that_trickles_is_given_up(servers, platform):
    servers.answering("eos", HTTP["deep JSON"])
    port = servers.plain(trickle("", b"\x16\x03\x03\x40\x00" if platform == "eos" else b"SSH-2.0-"))
    done = cli(*diff(platform, servers.access(port, ca="ca-0.pem", timeout=0.5)))
    assert done.code == 3
    assert ("no TLS session" if platform == "eos" else "no SSH session") in done.said


@pytest.mark.parametrize(
    "command",
    [("lint", MIXED, "--live"), ("verify", "cabling", MIXED), ("import", "--live", "--platform", "eos")],
    ids=lambda command: command[0],
)
def test_no_command_waits_for_ever(servers, command):
    access = servers.answering("eos", HTTP["a trickle of body"])
    done = cli(*command, "--access", access, "--limit", DEVICES["eos"])
    assert done.code == 3
    assert "did not answer within 0.5 s" in done.said
