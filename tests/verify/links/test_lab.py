"""Physical faults on every platform, in the lab that docs/slow-job.md starts and mends."""

import contextlib
import re
import shlex
import shutil

import pytest

from dlnet_cfg import lab
from tests.support import ROOT, cli, until

pytestmark = pytest.mark.slow

INTENT = "intent/mixed.yaml"
# By platform: a port, and its peer.
LINKS = {
    "eos": ("leaf1:Ethernet33/1", "spine1:Ethernet1/1"),
    "nxos": ("spine1:Ethernet1/2", "leaf2:Ethernet128"),
    "junos": ("spine2:et-0/0/2", "leaf3:swp34"),
    "sonic": ("leaf2:Ethernet136", "spine2:et-0/0/1"),
    "cumulus": ("leaf3:swp33", "spine1:Ethernet1/3"),
    "mlx5": ("gpu1:eth0", "leaf1:Ethernet1/1"),
    "bnxt": ("gpu3:eth0", "leaf2:Ethernet0"),
    "ionic": ("gpu5:eth0", "leaf3:swp1"),
}
SWAPS = {
    "eos": ("leaf1:Ethernet33/1", "leaf1:Ethernet34/1"),
    "nxos": ("spine1:Ethernet1/1", "spine1:Ethernet1/3"),
    "junos": ("spine2:et-0/0/0", "spine2:et-0/0/1"),
    "sonic": ("leaf2:Ethernet128", "leaf2:Ethernet136"),
    "cumulus": ("leaf3:swp33", "leaf3:swp34"),
    "mlx5": ("gpu1:eth0", "gpu2:eth0"),
    "bnxt": ("gpu3:eth0", "gpu4:eth0"),
    "ionic": ("gpu5:eth0", "gpu6:eth0"),
}
_MEASURED = re.compile(r"[0-9,]+(?= [a-zA-Z ]+/s)|(?<=over )[0-9]+|(?<=  )[0-9]+ +(?=0 )|[0-9]+(?= rules? not checked)")


def device(port):
    return port.partition(":")[0]


def steps():
    """The page's commands, each with what it shows of their output. The setup stands last, and runs first."""
    *blocks, setup = re.findall(r"```console\n(.*?)```", (ROOT / "docs/slow-job.md").read_text(), re.S)
    for step in re.split(r"^\$ ", "".join([setup, *blocks]), flags=re.M)[1:]:
        yield step.partition("\n")[::2]


def links_are_up():
    return all(port["up"] for ports in lab.traffic("lab").values() for port in ports.values())


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slow-job")
    (folder / "intent").mkdir()
    shutil.copy(ROOT / INTENT, folder / INTENT)
    with contextlib.chdir(folder):
        try:
            results = []
            for command, shown in steps():
                results.append((command, shown, cli(*shlex.split(command)[1:])))
                until(links_are_up)
            yield results
        finally:
            lab.down("lab")


@pytest.fixture(autouse=True)
def _healthy(printed):
    until(links_are_up)


def verify(check, *more):
    wait = ("--interval", "0.2s") if check == "links" else ()
    return cli("verify", check, INTENT, "--access", "lab/access.yaml", "--format", "json", *wait, *more)


def named(done):
    return [(each["rule"], *each["ports"]) for each in done.json["findings"]]


@contextlib.contextmanager
def fault(port, kind):
    name, _, port = port.partition(":")
    assert cli("lab", "fault", name, kind, "--port", port, "--dir", "lab").code == 0
    try:
        yield
    finally:
        lab.fault("lab", name, "none")


def test_the_page_shows_what_its_commands_print(printed):
    for command, shown, done in printed:
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", _MEASURED.sub("N", shown))))
        assert re.fullmatch(pattern, _MEASURED.sub("N", done.out), re.S), f"{command}\n{done.out}{done.err}"
        assert done.code == ("error[" in shown), command


@pytest.mark.parametrize("check", ["cabling", "hosts"])
def test_a_healthy_lab_under_load_is_silent(check):
    done = verify(check)
    assert (done.code, named(done)) == (0, [])


def test_healthy_links_are_silent_against_their_baseline_and_as_saved():
    done = verify("links", "--baseline", "links.json", "--save", "kept")
    assert (done.code, named(done), done.json["idle"]) == (0, [], False)
    again = cli("verify", "links", INTENT, "--configs", "kept", "--baseline", "links.json", "--format", "json")
    assert again.json == done.json
    assert "is not an empty folder" in verify("links", "--save", "kept").said


@pytest.mark.parametrize("platform", LINKS)
def test_a_marginal_optic_is_the_one_finding(platform):
    port, peer = LINKS[platform]
    with fault(port, "marginal-optic"):
        done = verify("links", "--limit", f"{device(port)},{device(peer)},gpu2")
    assert (done.code, named(done)) == (1, [("link-marginal", port, peer)])
    assert done.json["marginal_links"][0]["light_dbm"] == pytest.approx(-8.4, abs=0.05)


@pytest.mark.parametrize("family", ["mlx5", "bnxt", "ionic"])
def test_a_stuck_nic_is_the_one_finding(family):
    nic, port = LINKS[family]
    with fault(nic, "stuck-nic"):
        done, alone = verify("links"), verify("links", "--limit", device(nic))
    assert named(done) == named(alone) == [("pause-storm", nic, port)]
    (storm,) = done.json["storms"]
    assert len(storm["paused"]) == 12
    assert set(map(device, storm["watchdogs"])) == {"leaf1", "leaf2", "leaf3", "spine1", "spine2"}


def test_a_stuck_nic_is_named_when_its_host_is_unreachable():
    with fault("gpu5:eth0", "stuck-nic"):
        lab.fault("lab", "gpu5", "unreachable")
        done = verify("links", "--limit", "leaf,spine,gpu5")
    assert (done.code, named(done)) == (3, [("pause-storm", *LINKS["ionic"])])


@pytest.mark.parametrize(("kind", "rule"), [("unplugged", "link-missing"), ("slow-link", "link-slow")])
def test_a_pulled_or_slow_link(kind, rule):
    with fault("leaf1:Ethernet33/1", kind):
        found = [named(verify(check, "--limit", "leaf1,spine1")) for check in ("links", "cabling")]
    assert [[(each[0], set(each[1:])) for each in one] for one in found] == [[(rule, set(LINKS["eos"]))]] * 2


@pytest.mark.parametrize("platform", SWAPS)
def test_swapped_cables_are_the_one_finding(platform):
    ends = SWAPS[platform]
    lab.swap("lab", *ends)
    try:
        until(links_are_up)
        done = verify("cabling", "--limit", f"leaf,{device(ends[0])}" if "gpu" in ends[0] else device(ends[0]))
    finally:
        lab.swap("lab", *ends)
    ((rule, *ports),) = named(done)
    assert (done.code, rule, set(ends) <= set(ports)) == (1, "link-miswired", True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fault gpu1 stuck-nic", "name it with --port"),
        ("fault gpu1 unreachable --port eth0", "takes no port"),
        ("fault leaf3 unplugged --port swp", "did you mean swp2?"),
        ("swap leaf1 leaf2:Ethernet0", "write DEVICE:PORT"),
    ],
)
def test_the_lab_refuses_a_fault_that_it_cannot_place(command, cause):
    done = cli("lab", *command.split(), "--dir", "lab")
    assert (done.code, cause in done.said) == (2, True), done.said
