"""Juniper's own configurations and schema, read in place."""

import shutil
import subprocess
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.junos import PLATFORM
from tests.platforms.junos.support import ONE, ROCE, TWO, Q, ecn, fill, fitted, pfc, read, rendered, switch
from tests.support import cli

DESIGN = """\
version: 1
name: design
policy:
  mtu: 9170
  trust: dscp
  classes:
    roce: {{role: rdma, dscp: 26, priority: 3, queue: 4, pfc: true, ecn: {{min: 55%, max: 90%, probability: 100%}}}}
    cnp: {{role: cnp, dscp: 48, priority: 7, queue: 3, strict: true}}
    other: {{role: default, priority: 0}}
  watchdog: on
switches:
  {name}: {{role: leaf, platform: junos, model: QFX5240-64OD}}
links:
  - a: "{name}:et-0/0/[0-1]:[0-1]"
"""


def parse(shared, name):
    return PLATFORM.parse({name: (shared / "corpus/junos" / name).read_text()})


@pytest.mark.parametrize(
    ("name", "port", "facts"),
    [
        (
            "apstra-dcqcn-cos.conf",
            "et-0/0/3",
            pfc(0) | ecn(fill(20), fill(60), queue=4) | {keys.DSCP[7]: Lane(0, 4), keys.MTU: None},
        ),
        ("apstra-dcqcn-cos.conf", "et-0/0/1", pfc() | {Q[4].ecn: True, keys.TRUST: Trust.DSCP}),
        ("compute-leaf1_qfx5120-48ym.conf", "et-0/0/48", pfc() | {keys.DSCP[24]: Lane(1, 1), Q[5].share: 49}),
        ("cr1_ptx10001-36mr.set", "ae11", pfc() | {keys.MTU: 9176, keys.TRUST: Trust.NONE, Q[4].share: 40}),
    ],
)
def test_facts(shared, name, port, facts):
    settings = parse(shared, name).settings[port]
    assert {key: settings.get(key) for key in facts} == facts


def test_only_junos_files_are_recognised(shared):
    files = [file for file in (shared / "corpus").glob("*/**/*") if file.is_file()]
    found = {file for file in files if PLATFORM.recognises(file.read_text(errors="replace"))}
    assert found == {file for file in files if file.parent.name == "junos" and file.suffix in (".conf", ".set")}


@pytest.mark.parametrize(
    "file", [pytest.param("leaf1_qfx5240-64od.conf", marks=pytest.mark.slow), "spine1_qfx5240-64od.conf"]
)
def test_the_vendors_design_can_be_owned(shared, tmp_path, file):
    text, configs, intent = (shared / "corpus/junos" / file).read_text(), tmp_path / "configs", tmp_path / "pod.yaml"
    configs.mkdir()
    intent.write_text(DESIGN.format(name=parse(shared, file).hostname))
    commands = [(*command, "--configs", configs) for command in (("lint",), ("lint", intent), ("diff", intent))]
    (configs / file).write_text(text)
    assert [cli(*command).code for command in (("lint", intent), *commands)] == [0, 0, 0, 0]
    (configs / file).write_text(text.replace(" pfc;\n", "\n"))
    assert [cli(*command).code for command in commands] == [1, 1, 1]


# Where a statement's words and the schema's elements differ.
_LISTS = {
    "class",
    "forwarding-class",
    "code-point",
    "unit",
    "buffer-partition",
    "drop-profiles",
    "schedulers",
    "scheduler-maps",
}


def child(parent, tag, name=None):
    for each in parent.findall(tag):
        if name is None or each.findtext("name") == name:
            return each
    found = SubElement(parent, tag)
    if name is not None:
        SubElement(found, "name").text = name
    return found


def as_xml(text):
    root = Element("configuration", xmlns="http://yang.juniper.net/junos-qfx/conf/root")
    for path, leaf in read(text).tree.written.items():
        node, words = root, list(path)
        while words:
            word = words.pop(0)
            if node is root:
                node = child(root, word)
                node.set("xmlns", f"http://yang.juniper.net/junos-qfx/conf/{word}")
            elif word == "interfaces":
                node = child(node, word)
            elif node.tag == "interfaces":
                node = child(node, "interface", word)
            elif word == "drop-profile-map":
                node = child(node, word)
                for _ in range(2):
                    tag = words.pop(0)
                    SubElement(node, tag).text = words.pop(0)
            elif words and (
                word in _LISTS
                or word in ("loss-priority", "congestion-notification-profile")
                or node.tag == "classifiers"
            ):
                node = child(node, word, words.pop(0))
            elif node.tag == "classifiers":
                SubElement(child(node, word), "name" if word == "dscp" else "classifier-name").text = leaf.values[0]
            elif words or not leaf.values:
                node = child(node, word)
            else:
                for value in leaf.values:
                    SubElement(node, word).text = value
    return tostring(root)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("yanglint"), reason="yanglint is not installed")
@pytest.mark.parametrize("mode", ["flowlet", "per-packet"])
def test_the_vendors_schema_accepts_what_we_write(shared, tmp_path, mode):
    pools = {keys.LOSSLESS_POOL: 66, keys.LOSSY_POOL: 10, keys.CABLE_LENGTH: 30.0, keys.LOAD_BALANCING: mode}
    pcp = {keys.TRUST: Trust.PCP, keys.PCP[3]: Lane(3, 3)}
    wanted = fitted(ROCE | pools, [ONE]) | fitted(ROCE | pcp, [TWO])
    wanted |= fitted(ROCE | pfc() | {keys.LINK_PAUSE: Duplex.ON}, ["et-0/0/2:0"])
    text = (
        rendered(wanted)
        + rendered(fitted(ROCE, ["et-0/0/5"]), switch(["et-0/0/5"], "QFX5120-48YM")).rpartition("strict-high\n")[2]
    )
    schemas = shared / "schemas/junos/qfx"

    def check(script):
        (tmp_path / "config.xml").write_bytes(as_xml(script))
        command = ["yanglint", "-t", "config", "-p", schemas, *schemas.glob("*conf*.yang"), tmp_path / "config.xml"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    done = check(text)
    assert done.returncode == 0, done.stderr
    assert check(text.replace("pfc-priority 3", "pfc-priority 8")).returncode
