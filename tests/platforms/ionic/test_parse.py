import pytest

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.ionic import PLATFORM
from tests.platforms.ionic.hosts import CARD, RECIPE, ROCE, parse
from tests.support import cli


def session(host, *commands):
    return "".join(f"root@gpu1:~# {command}\n{host.run(command)}" for command in commands)


def test_the_vendors_examples_are_read(shared):
    files = {path.name: path.read_text() for path in (shared / "corpus/nic").glob("nicctl_*")}
    reading = parse(files)
    (held,), (origins,) = reading.settings.values(), reading.origins.values()
    assert held[keys.TRUST] is Trust.DSCP
    assert {n: held[key].priority for n, key in enumerate(keys.DSCP) if held[key].priority} == {24: 3, 46: 6}
    assert [n for n, key in enumerate(keys.PFC) if held[key] is Duplex.ON] == [3]
    assert (held[keys.QUEUE[0].share], held[keys.QUEUE[3].share], held[keys.QUEUE[6].strict]) == (1, 99, True)
    assert (held[keys.DCQCN[3]], held[keys.CNP_DSCP], held[keys.CNP_PRIORITY]) == (Duplex.ON, 46, 6)
    assert held[keys.dcqcn_raw("rate-increase-byte-count")] == 431068
    assert keys.PFC[3] in held.assumed  # nothing shows the port's pause type
    for key in (keys.DSCP[24], keys.CNP_DSCP, keys.QUEUE[3].share):
        origin = origins[key]
        assert files[origin.file].splitlines()[origin.line - 1].rstrip() == origin.text


def test_only_our_files_of_the_corpus_are_recognised(shared):
    files = (path for path in (shared / "corpus").rglob("*") if path.is_file())
    ours = {path.name for path in files if PLATFORM.recognises(path.read_text(errors="replace"))}
    assert ours == {"nicctl_show_dcqcn.txt", "nicctl_show_qos.txt"}


def test_a_hosts_output_is_this_familys_even_beside_that_of_common_tools(host, tmp_path):
    assert platforms.detect(host.collect()) is PLATFORM
    assert not platforms.get("mlx5").recognises(host.collect())
    assert platforms.detect(session(host, "ethtool -a eth0", "nicctl show qos")) is PLATFORM
    (folder := tmp_path / "gpu1").mkdir()
    (folder / "ethtool.txt").write_text(host.run("ethtool -a eth0"))
    (folder / "qos.txt").write_text(host.run(f"nicctl show qos {CARD}"))
    shown = cli("show", folder, "--format", "json").json["devices"]["gpu1"]
    assert (shown["platform"], shown["ports"]["eth0"]["trust"]) == ("ionic", "pcp")


def test_the_pause_flags_belong_to_the_pause_type(host):
    def pauses():
        held = host.read().settings["eth0"]
        return held[keys.LINK_PAUSE], held[keys.PFC[3]]

    host.run(*RECIPE)
    assert pauses() == (Duplex.OFF, Duplex.ON)
    host.run(f"nicctl update port {CARD} --tx-pause disable")
    assert pauses() == (Duplex.OFF, Duplex.RX)
    host.run(f"nicctl update port {CARD} --pause-type link")
    assert pauses() == (Duplex.RX, Duplex.OFF)


def test_a_pasted_session_of_all_cards_is_tied_to_ports_by_their_rdma_devices(host):
    host.run(*RECIPE)
    text = session(host, "nicctl show qos", "nicctl show dcqcn", "rdma link").replace("\n", "\r\n")
    for ports in ((), ("eth0", "eth9")):
        held = parse({"gpu1.txt": text}, *ports).settings
        assert (held["eth0"][keys.DSCP[24]], held["eth9"][keys.TRUST]) == (Lane(3, 3), Trust.PCP)


def test_cards_that_nothing_ties_to_a_port_are_shown_by_address_and_never_guessed(host):
    capture = {"qos.txt": host.run("nicctl show qos")}
    assert list(parse(capture).settings) == ["0000:06:00.0", "0000:0a:00.0"]
    assert keys.TRUST in parse(capture, "eth0").settings["eth0"].unknown


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("24 ==> priority : 3", "24 ==> priority : 9", keys.DSCP[24]),
        ("0-23, 25-45", "0-23", keys.DSCP[0]),
        ("no-drop priorities    : 3", "no-drop priorities    : 4", keys.PFC[3]),
        ("strict      N/A", "WFQ         N/A", keys.QUEUE[3].share),
        (": PFC", ": AUTO", keys.LINK_PAUSE),
        (": Enabled", ": Failed", keys.DCQCN[3]),
        ("DSCP-to-purpose :", "DSCP-to-purpose :\n data : 10-12", keys.FORCED_TOS),
    ],
)
def test_what_is_not_understood_is_unknown(host, old, new, key):
    host.run(*RECIPE)
    text = host.collect()
    assert old in text
    assert "nicctl show" in parse({"collect.txt": text.replace(old, new)}, "eth0").settings["eth0"].unknown[key]


def test_output_that_is_cut_short_or_missing_is_named(host):
    text = host.collect()
    cut = parse({"collect.txt": text[: text.index("Scheduling :")]}, "eth0")
    assert "cut short" in cut.settings["eth0"].unknown[keys.TRUST]
    without = host.run(host.bundle({})["collect.sh"].replace("nicctl show", "nicctl shew"))
    failed = parse({"collect.txt": without.replace("$ nicctl shew", "$ nicctl show")}, "eth0")
    assert "unknown command" in failed.settings["eth0"].unknown[keys.PFC[3]]
    with pytest.raises(InputError, match="no output of a NIC's tools"):
        parse({"qos.txt": "sudo: nicctl: command not found\n"})


def test_a_data_purpose_is_the_class_that_jobs_send(host):
    host.push(ROCE)
    host.run(f"nicctl update qos dscp-to-purpose {CARD} --dscp 10 --purpose data")
    assert host.drift(ROCE) == {keys.FORCED_TOS}


AMD_RECIPE = """
version: 1
name: recipe
policy:
  mode: pfc-ecn
  mtu: keep
  trust: dscp
  classes:
    roce: {role: rdma, dscp: 24, priority: 3, pfc: true, share: 99%, ecn: {min: 256KiB, max: 2MiB, probability: 10%}}
    cnp: {role: cnp, dscp: 46, priority: 6, strict: true}
    other: {role: default, priority: 0, share: 1%}
  dcqcn: {enabled: true, raw: {ionic: {ai-rate: 160, hai-rate: 300, alpha-update-g: 512}}}
switches:
  leaf1: {role: leaf, managed: false}
hosts:
  gpu[1-2]: {nic: pollara, rails: [eth0]}
links:
  - {a: "leaf1:swp[1-2]", b: "gpu[1-2]:eth0", speed: 400G}
"""


def test_amds_recipe_has_no_drift_until_it_loses_pfc(shared, tmp_path):
    (path := tmp_path / "recipe.yaml").write_text(AMD_RECIPE)
    for name in ("gpu1", "gpu2"):
        (folder := tmp_path / "saved" / name).mkdir(parents=True)
        for file in (shared / "corpus/nic").glob("nicctl_*"):
            (folder / file.name).write_text(file.read_text())

    def seen():
        devices = cli("diff", path, "--configs", folder.parent, "--format", "json").json["devices"]
        findings = cli("lint", path, "--configs", folder.parent, "--format", "json").json["findings"]
        changes = [change["setting"] for change in devices["gpu2"]["changes"]]
        return changes, [each["devices"] for each in findings if each["severity"] == "error"]

    assert seen() == ([], [])
    file = folder / "nicctl_show_dcqcn.txt"
    file.write_text(file.read_text().replace(": 0x8", ": 0x0").replace("priorities    : 3", "priorities    :"))
    changes, errors = seen()
    assert changes == ["pfc"]
    assert errors
    assert all("gpu2" in devices for devices in errors)
