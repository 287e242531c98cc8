import pytest

from tests.support import cli
from tests.verify.hosts.outputs import NO_RULES, SHARED, V4, V6, gids, host, lspci, matrix, sysctls

INTENT = """\
version: 1
name: pod
policy: {mode: lossy, mtu: 9000, classes: {roce: {role: rdma, dscp: 26, priority: 3}}}
switches:
  leaf1: {role: leaf, platform: eos}
  spine1: {role: spine, platform: eos}
hosts:
  gpu[1-4]: {nic: connectx-7, rails: [eth0, eth1]}
links:
  - {a: "leaf1:Ethernet[1-8]", b: "gpu[1-4]:eth[0-1]", speed: 400G}
  - {a: "leaf1:Ethernet9", b: "spine1:Ethernet1", speed: 400G}
"""
GEN4 = "16GT/s, Width x16"
ROUTED = NO_RULES + "100:\tfrom 10.0.0.1 lookup 100\n101:\tfrom 10.0.1.1 lookup 101\n"
VRFS = "".join(f"{n + 2}: eth{n}: <UP> mtu 9000 master vrf{n} state UP\n    inet 10.0.{n}.1/16\n" for n in (0, 1))


@pytest.fixture
def verify(tmp_path):
    def run(*more, text=INTENT, rest=None, **hosts):
        (tmp_path / "pod.yaml").write_text(text)
        for name, outputs in ({f"gpu{n}": rest or host() for n in (1, 2, 3, 4)} | hosts).items():
            (tmp_path / "saved" / name).mkdir(parents=True, exist_ok=True)
            (tmp_path / "saved" / name / "log.txt").write_text("".join(outputs.values()))
        return cli("verify", "hosts", tmp_path / "pod.yaml", "--configs", tmp_path / "saved", "--format", "json", *more)

    return run


def found(done):
    return [(each["rule"], each["severity"], each["devices"]) for each in done.json["findings"]]


def test_a_healthy_fleet_is_silent_and_its_map_is_given(verify):
    done = verify()
    assert (done.code, done.json["findings"], done.json["not_checked"]) == (0, [], [])
    shown = done.json["hosts"]["gpu1"]
    assert shown["gpus"]["GPU1"] == {"cpus": "0-31", "numa_node": 1}
    assert (shown["ports"]["eth1"]["rdma_device"], shown["ports"]["eth1"]["nearest_gpus"]) == ("mlx5_1", ["GPU1"])


@pytest.mark.parametrize(
    ("spoilt", "rule", "severity", "words"),
    [
        ({"nvidia": matrix("PIX SYS", "SYS SYS")}, "nic-far-from-gpu", "warning", "across CPU sockets"),
        ({"nvidia": matrix("PIX SYS", "SYS NODE")}, "nic-far-from-gpu", "warning", "through a CPU"),
        ({"nvidia": matrix("SYS PIX", "PIX SYS")}, "gpu-nic-map-differs", "warning", "eth0 is beside GPU1, not GPU0"),
        ({"nvidia": matrix("PIX PIX")}, "gpu-nic-map-differs", "warning", "1 GPU, where its peers show 2"),
        ({"lspci": lspci(acs={"11:00.0"})}, "pcie-acs-enabled", "warning", "0000:11:00.0"),
        ({"lspci": lspci(nic="32GT/s, Width x8")}, "pcie-link-degraded", "error", "32 GT/s x8, not 32 GT/s x16"),
        ({"lspci": lspci(nic=GEN4, slot=GEN4)}, "pcie-link-degraded", "error", "The slot can do no more"),
        ({"lspci": lspci(uplink=GEN4)}, "pcie-link-degraded", "warning", "uplink of a PCIe switch"),
        ({"lspci": lspci(gpu="32GT/s, Width x4")}, "pcie-link-degraded", "warning", "GPU's PCIe link is x4"),
        ({"mtu": 1024}, "host-mtu-mismatch", "error", "1024, and 4096 on 6"),
        ({"show_gids": gids(0) + gids(1, V6)}, "wrong-gid-or-roce-version", "error", "no RoCEv2 entry with an IPv4"),
        ({"show_gids": gids(0, V6, V4) + gids(1, V4)}, "wrong-gid-or-roce-version", "info", "index 5, and 3"),
        ({"cat": "NCCL_IB_GID_INDEX=2\n"}, "wrong-gid-or-roce-version", "error", "RoCEv1"),
        ({"cat": "NCCL_IB_GID_INDEX=1\n"}, "wrong-gid-or-roce-version", "error", "link-local"),
        ({"cat": "export UCX_IB_GID_INDEX='7'\n"}, "wrong-gid-or-roce-version", "error", "Here it is 3"),
        ({"dcb": "lld-managed ieee\n"}, "dcbx-overrides-static", "warning", "firmware owns DCBX"),
        ({"pgrep": "4711\n"}, "dcbx-overrides-static", "warning", "lldpad is running"),
        ({"ip_-o": SHARED}, "multi-nic-arp-flux", "warning", "arp_ignore=0"),
        ({"ip_-o": SHARED, "sysctl": sysctls(arp_ignore=1)}, "multi-nic-arp-flux", "warning", "arp_announce=0"),
        ({"ip_-o": SHARED, "sysctl": sysctls(rp_filter=1)}, "multi-nic-arp-flux", "warning", "rp_filter=1 without"),
        ({"firmware": "28.43.1014"}, "nic-firmware-differs", "warning", "28.43.1014 is on 2 connectx-7 NICs"),
        ({"driver": "23.10-0.5.5"}, "nic-driver-differs", "warning", "24.10-1.1.4 on 6"),
        ({"driver": "6.8.0-51-generic"}, "nic-driver-differs", "warning", "6.8.0-51-generic is on 2"),
    ],
)
def test_each_cause_is_one_finding_on_the_host_that_has_it(verify, spoilt, rule, severity, words):
    done = verify(gpu1=host(**spoilt))
    assert (found(done), done.code) == ([(rule, severity, ["gpu1"])], int(severity == "error"))
    assert words in done.out


@pytest.mark.parametrize(
    "usual",
    [
        {"nvidia": matrix("NODE SYS", "SYS PHB")},
        {"nvidia": matrix("PIX SYS SYS", "SYS PIX SYS")},
        {"cat": "NCCL_IB_GID_INDEX=3\n# NCCL_IB_GID_INDEX=0\n"},
        {"ip_-o": VRFS},
        {"ip_-o": SHARED, "sysctl": sysctls(arp_ignore=2, arp_announce=1, rp_filter=2)},
        {"ip_-o": SHARED, "sysctl": sysctls(arp_filter=1), "ip_rule": ROUTED},
    ],
)
def test_sound_designs_raise_no_alarm(verify, usual):
    done = verify(rest=host(**usual))
    assert (done.json["findings"], done.json["not_checked"]) == ([], [])


def test_an_older_slot_that_carries_the_port_is_no_fault_but_a_link_that_trained_low_is(verify):
    slots = {"gpu1": host(lspci=lspci(nic=GEN4, slot=GEN4)), "gpu2": host(lspci=lspci(nic=GEN4))}
    assert found(verify(text=INTENT.replace("400G", "200G"), **slots)) == [("pcie-link-degraded", "warning", ["gpu2"])]


def test_a_virtual_machine_may_have_acs_and_a_flat_matrix(verify):
    done = verify(rest=host(systemd="kvm\n", lspci=lspci(acs={"11:00.0"}), nvidia=matrix("SYS SYS", "SYS SYS")))
    assert (found(done), [each["rule"] for each in done.json["not_checked"]]) == ([], ["pcie-acs-enabled"])


def test_the_intent_settles_which_mtu_is_right(verify):
    assert found(verify(rest=host(mtu=1024), gpu4=host())) == [("host-mtu-mismatch", "error", ["gpu1", "gpu2", "gpu3"])]
    assert [rule for rule, *_ in found(verify(rest=host(mtu=2048)))] == ["roce-mtu-downgraded"]
    assert [rule for rule, *_ in found(verify(text=INTENT.replace("9000", "1500")))] == ["path-mtu-too-small"]


def test_the_intents_gid_index_and_ip_version_are_held_against_the_table(verify):
    pinned = INTENT.replace("lossy,", "lossy, job_env: {NCCL_IB_GID_INDEX: 3},")
    moved = host(show_gids=gids(0, V6, V4) + gids(1, V4))
    assert verify(text=pinned, gpu2=moved).json["findings"][0]["ports"] == ["gpu2:eth0"]
    assert "no RoCEv2 entry with an IPv6" in verify(text=INTENT.replace("lossy,", "lossy, ip: v6,")).out


def test_a_link_local_gid_will_do_on_one_switch(verify):
    one_switch = "".join(line for line in INTENT.splitlines(keepends=True) if "spine1" not in line)
    assert found(verify(text=one_switch, rest=host(cat="NCCL_IB_GID_INDEX=1\n"))) == []


def test_at_a_tie_the_older_firmware_is_named_and_a_waiver_lifts_it(verify):
    older = {"gpu1": host(firmware="28.39.1002"), "gpu3": host(firmware="28.39.1002")}
    assert found(verify(**older)) == [("nic-firmware-differs", "warning", ["gpu1", "gpu3"])]
    assert found(verify(text=INTENT + "waivers: [{rule: nic-firmware-differs, reason: upgrading}]\n", **older)) == []


@pytest.mark.parametrize(
    ("lacking", "rules"),
    [
        ({"nvidia": None}, {"nic-far-from-gpu", "gpu-nic-map-differs"}),
        ({"nvidia": matrix("PIX SYS", "SYS PIX").partition("NIC L")[0]}, {"nic-far-from-gpu", "gpu-nic-map-differs"}),
        ({"lspci": "sh: lspci: not found\n! exit 127\n"}, {"pcie-acs-enabled", "pcie-link-degraded"}),
        ({"ibv": None}, {"host-mtu-mismatch", "roce-mtu-downgraded", "path-mtu-too-small"}),
        ({"show_gids": None}, {"wrong-gid-or-roce-version"}),
        ({"pgrep": None}, {"dcbx-overrides-static"}),
        ({"dcb": None}, {"dcbx-overrides-static"}),
        ({"ip_-o": None}, {"multi-nic-arp-flux"}),
        ({"ip_-o": SHARED, "sysctl": None}, {"multi-nic-arp-flux"}),
    ],
)
def test_what_is_not_shown_is_not_checked(verify, lacking, rules):
    done = verify(gpu2=host(**lacking))
    assert found(done) == []
    assert {each["rule"]: each["devices"] for each in done.json["not_checked"]} == {rule: ["gpu2"] for rule in rules}


def test_one_host_has_no_peers_and_one_that_shows_nothing_is_unread(verify):
    rules = {each["rule"] for each in verify("--limit", "gpu1").json["not_checked"]}
    assert rules == {"gpu-nic-map-differs", "nic-firmware-differs", "nic-driver-differs"}
    done = verify(gpu3={"notes": "nothing to see\n"})
    assert (done.code, done.json["devices"]["gpu3"]["status"]) == (3, "unreachable")


@pytest.mark.parametrize("options", [("--limit", "leaf1"), ("--save", "elsewhere")])
def test_bad_usage(verify, options):
    done = verify(*options)
    assert (done.code, options[0] in done.said) == (2, True)
