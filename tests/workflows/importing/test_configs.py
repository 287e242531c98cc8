import re

import pytest

from dlnet_cfg.fabric import keys
from dlnet_cfg.intent import load_fabric
from tests.support import BASE, cli
from tests.workflows.importing.support import Import, backups, cables, edit, roles

PORT = "Ethernet33/1"


def override(match, policy):
    return f"overrides: [{{match: {{{match}}}, policy: {{{policy}}}}}]"


def test_a_sound_fabric_comes_back_as_it_was_written(tmp_path):
    imported, source = Import(backups(tmp_path), "--cabling", tmp_path / "cables.csv"), load_fabric(BASE)
    assert (cables(imported.fabric), roles(imported.fabric)) == (cables(source), roles(source))
    written = source.settings_of(source.devices["leaf1"])[PORT]
    assert imported.settings("leaf1", PORT).owned() == written.owned() | {"load_balancing": "ecmp"}
    assert "ecn: {min: 256KiB, max: 2MiB, probability: 10%}" in imported.text
    assert '{a: "leaf1:Ethernet[1-4]/1", b: "gpu[1-4]:eth0", speed: 400G, length: 3m}' in imported.text
    assert "overrides" not in imported.text
    assert not imported.errors


def test_without_links_the_ports_are_still_owned(tmp_path):
    imported = Import(backups(tmp_path))
    switches = {str(port) for port in load_fabric(BASE).ports if not port.device.is_host}
    assert {str(port) for port in imported.fabric.ports} == switches
    assert not cables(imported.fabric)
    assert roles(imported.fabric)["spine1"] == "spine"


@pytest.mark.parametrize(
    ("match", "policy", "rule", "line"),
    [
        (f"ports: 'leaf2:{PORT}'", "classes: {roce: {pfc: false}}", "pfc-missing-on-hop", "interface|priority|profile"),
        (f"ports: 'leaf2:{PORT}'", "mtu: 1500", "path-mtu-too-small", "mtu 1500"),
        ("devices: leaf2", "classes: {roce: {priority: 4}}", "pfc-priority-mismatch", "qos map dscp 26"),
    ],
)
def test_an_outlier_is_an_override_that_cites_its_line_and_fails_lint(tmp_path, match, policy, rule, line):
    configs = backups(tmp_path, override(match, policy))
    imported = Import(configs, "--cabling", tmp_path / "cables.csv")
    assert rule in imported.errors
    assert imported.text.count("- match:") == 1
    cited = int(re.search(r"leaf2\.cfg:([0-9]+)", imported.text)[1])
    assert re.search(line, (configs / "leaf2.cfg").read_text().splitlines()[cited - 1])


def test_a_whole_tier_is_matched_by_its_role(tmp_path):
    configs = backups(tmp_path, override("role: spine", "classes: {roce: {ecn: {min: 500KB}}}"))
    assert "- match: {role: spine}\n    policy: {classes: {roce: {ecn: {min: 500KB}}}}" in Import(configs).text


def test_what_an_intent_cannot_say_is_kept_and_listed(tmp_path):
    configs = backups(tmp_path)
    edit(
        configs / "leaf1.cfg",
        f"interface {PORT}\n",
        f"interface {PORT}\n   flowcontrol receive on\n!\ninterface {PORT}\n",
    )
    imported = Import(configs)
    assert keys.LINK_PAUSE not in imported.settings("leaf1", PORT)
    assert keys.LINK_PAUSE in imported.settings("leaf2", PORT)
    for place in (imported.text, imported.done.err):
        assert f"link_pause on leaf1:{PORT}: it is on in one direction only" in place


def test_early_drops_cost_the_ramp_but_not_pfc(tmp_path):
    configs = backups(tmp_path)
    wred = "random-detect drop minimum-threshold 10 kbytes maximum-threshold 20 kbytes drop-probability 10"
    edit(configs / "leaf1.cfg", "      random-detect ecn minimum", f"      {wred}\n      random-detect ecn minimum")
    settings = Import(configs).settings("leaf1", PORT)
    assert settings[keys.PFC[3]] == "on"
    assert keys.QUEUE[3].wred not in settings


def test_links_from_saved_lldp_outputs(tmp_path):
    configs = backups(tmp_path)
    heading = "Port  Neighbor Device ID  Neighbor Port ID  TTL\n"
    rows = [
        "Et1/1  GPU1.example.net  eth0  120",
        "Et2/1  gpu2  0200.0000.0001  120",
        "Et33/1  spine1.example.net  Et1/1  120",
        "Et34/1  spine1  Ethernet2/1  120",
        "Ma1  oob1  Ethernet7  120",
    ]
    (configs / "leaf1_show_lldp_neighbors.txt").write_text(heading + "\n".join(rows))
    (configs / "session.log").write_text(f"spine1#show lldp neighbors\n{heading}Et2/1  leaf2  Ethernet33/1  120\n")
    imported = Import(configs)
    expected = [("leaf1:Ethernet1/1", "GPU1.example.net:eth0"), (f"leaf1:{PORT}", "spine1:Ethernet1/1")]
    assert cables(imported.fabric) == set(map(frozenset, expected))
    assert not imported.fabric.devices["GPU1.example.net"].managed
    assert "spine1:Ethernet2/1: LLDP gives more than one peer" in imported.done.err
    assert "leaf1:Ethernet2/1: LLDP does not name a port" in imported.done.err
    assert "skipped" not in imported.done.err


def test_roles_come_from_links_before_names(tmp_path):
    configs = backups(tmp_path)
    for old, new in (("leaf1", "a"), ("leaf2", "b"), ("spine1", "c"), ("spine2", "d")):
        (configs / f"{old}.cfg").rename(configs / f"{new}.cfg")
        edit(tmp_path / "cables.csv", old, new)
    found = roles(Import(configs, "--cabling", tmp_path / "cables.csv").fabric)
    assert [found[name] for name in "abcd"] == ["leaf", "leaf", "spine", "spine"]


def test_a_bundle_is_declared_unless_its_members_differ(tmp_path):
    configs = backups(tmp_path, override(f"ports: 'leaf2:{PORT}'", "classes: {roce: {pfc: false}}"))
    for file in ("leaf1.cfg", "leaf2.cfg"):
        for port in (PORT, "Ethernet34/1"):
            edit(configs / file, f"interface {port}\n", f"interface {port}\n   channel-group 7 mode active\n")
        edit(
            configs / file,
            "interface Ethernet1/1\n",
            "interface Port-Channel7\n   mtu 9000\ninterface Vxlan1\ninterface Ethernet1/1\n",
        )
    imported = Import(configs)
    leaf1, leaf2 = (imported.fabric.devices[name] for name in ("leaf1", "leaf2"))
    assert (leaf1.ports[PORT].attachment.bundle, leaf1.vtep) == ("Port-Channel7", "Vxlan1")
    assert leaf2.ports[PORT].attachment.bundle is None
    assert "leaf2:Port-Channel7: not declared as a bundle" in imported.text


def test_failed_and_skipped_files_are_named(tmp_path):
    configs = backups(tmp_path)
    (configs / "leaf9\nmode: x.cfg").write_text("% Authorization denied\n")
    (configs / "README").write_text("Backups.\n")
    imported = Import(configs, code=3)
    assert "README" in imported.done.err
    for place in (imported.text, imported.done.err):
        assert r"leaf9\nmode:" in place


@pytest.mark.parametrize(("hostname", "name"), [("l{e}af#1", "leaf1"), ("null", "null"), ("LEAF2", None)])
def test_hostnames_that_an_intent_would_misread(tmp_path, hostname, name):
    configs = backups(tmp_path)
    (configs / "leaf1.cfg").write_text(f"hostname {hostname}\n{(configs / 'leaf1.cfg').read_text()}")
    done = cli("import", "--configs", configs, "--out", tmp_path / "out.yaml")
    devices = load_fabric(tmp_path / "out.yaml").devices
    assert (done.code, len(devices)) == (0, 4)
    assert name in devices if name else "is called" in done.err


def test_it_prints_unless_told_to_write_and_never_overwrites(tmp_path):
    configs, out = backups(tmp_path), tmp_path / "mine.yaml"
    assert cli("import", "--configs", configs).out == Import(configs).text
    out.write_text("mine")
    assert cli("import", "--configs", configs, "--out", out).code == 2
    assert out.read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "more", "code", "said"),
    [
        (None, (), 2, "holds no device's config"),
        ("% Invalid input\n", (), 3, "No device could be read"),
        ("interface Ethernet1\n   mtu 9000\n", (), 2, "nothing to import"),
        (None, ("--limit", "leaf1"), 2, "--limit has no effect"),
    ],
)
def test_nothing_to_import(tmp_path, text, more, code, said):
    if text:
        (tmp_path / "leaf1.cfg").write_text(text)
    done = cli("import", "--configs", tmp_path, *more)
    assert (done.code, done.out) == (code, "")
    assert said in done.said
