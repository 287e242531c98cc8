"""SONiC's own files and schema."""

import json
import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms.sonic import PLATFORM
from tests.platforms.sonic.support import desired
from tests.support import cli

_KEYS = {
    "PORT_QOS_MAP": ["ifname"],
    "PFC_WD": ["ifname"],
    "QUEUE": ["ifname", "qindex"],
    "BUFFER_PG": ["port", "pg_num"],
}
_MAPS = {
    "DSCP_TO_TC_MAP": ("dscp-tc-map", "dscp", "tc"),
    "DOT1P_TO_TC_MAP": ("dot1p-tc-map", "dot1p", "tc"),
    "TC_TO_QUEUE_MAP": ("tc-queue-map", "tc", "qindex"),
    "TC_TO_PRIORITY_GROUP_MAP": ("tc-priority-group-map", "tc", "pg"),
    "MAP_PFC_PRIORITY_TO_QUEUE": ("pfc-priority-queue-map", "pfc_priority", "qindex"),
    "CABLE_LENGTH": ("cable-length", "port", "length"),
}
_NUMBERS = ("tc", "mtu", "speed", "weight", "detection_time", "restoration_time", "POLL_INTERVAL")


def _typed(row):
    return {
        n: int(v) if n in _NUMBERS else v == "true" if n.startswith("wred_") and "enable" in n else v
        for n, v in row.items()
    }


def _instance(tables):
    """CONFIG_DB as RFC 7951 has it."""
    instance = {}
    for table, rows in tables.items():
        if table in _MAPS:
            module, *names = _MAPS[table]
            items = [
                {"name": key, table: [_typed(dict(zip(names, pair, strict=True))) for pair in row.items()]}
                for key, row in rows.items()
            ]
        else:
            module, names = table.lower().replace("pfc_wd", "pfcwd").replace("_", "-"), _KEYS.get(table, ["name"])
            stub = {"lanes": "0", "speed": "400000"} if table == "PORT" else {}
            items = [dict(zip(names, key.split("|"), strict=True)) | _typed(stub | row) for key, row in rows.items()]
        instance[f"sonic-{module}:sonic-{module}"] = {table: {f"{table}_LIST": items}}
    return json.dumps(instance)


@pytest.mark.skipif(not shutil.which("yanglint"), reason="yanglint is not installed")
def test_the_yang_models_accept_what_we_write(shared, tmp_path):
    def verdict(tables):
        (tmp_path / "db.json").write_text(_instance(tables))
        models = shared / "schemas/sonic"
        command = ["yanglint", "-t", "config", "-p", models, *models.glob("sonic-*.yang"), tmp_path / "db.json"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    wide = "policy: {trust: both, watchdog: {poll: 100ms}}\nswitches: {leaf1: {buffer_model: dynamic}}"
    for text in ("", wide):
        tables = json.loads(PLATFORM.render(*desired(text))["leaf1.json"])
        done = verdict(tables)
        assert done.returncode == 0, done.stderr[-600:]
    del tables["WRED_PROFILE"]
    assert verdict(tables).returncode


def test_only_sonics_files_are_recognised(shared):
    files = [path for path in (shared / "corpus").rglob("*") if path.is_file()]
    taken = {path for path in files if PLATFORM.recognises(path.read_text(errors="replace"))}
    assert taken == set((shared / "corpus/sonic").glob("*.json"))


_STOCK = """
version: 1
name: stock
policy:
  mtu: 9100
  trust: dscp
  unlisted: keep
  classes:
    roce: {role: rdma, dscp: 3, priority: 3, pfc: true, ecn: {min: 1MiB, max: 2MiB, probability: 5%}}
    storage: {role: storage, dscp: 4, priority: 4, pfc: true, ecn: {min: 1MiB, max: 2MiB, probability: 5%}}
switches: {switch1: {role: leaf, platform: sonic}}
links: [{a: "switch1:Ethernet[4-96:4,112-124:4]"}]
"""


def test_the_stock_design_is_in_sync_until_a_priority_goes(shared, tmp_path):
    (tmp_path / "stock.yaml").write_text(_STOCK)
    (tmp_path / "saved").mkdir()
    text = (shared / "corpus/sonic/config_db-s6000-lossless-pg.json").read_text()
    for config, code in ((text, 0), (text.replace('"pfc_enable": "3,4"', '"pfc_enable": "4"', 1), 1)):
        (tmp_path / "saved/switch1.json").write_text(config)
        for command in ("diff", "lint"):
            done = cli(command, tmp_path / "stock.yaml", "--configs", tmp_path / "saved")
            assert done.code == code, done.said


@pytest.mark.slow
def test_the_facts_of_every_file_hold(shared):
    folder = shared / "corpus/sonic"
    for name, facts in YAML(typ="safe").load((folder / "FACTS.yaml").read_text())["configs"].items():
        port = PLATFORM.parse({name: (folder / name).read_text()}).settings[facts["port"]]
        paused = [priority for priority, key in enumerate(keys.PFC) if port.get(key) == "on"]
        assert (port.get(keys.MTU), paused or None) == (facts["mtu"], facts["pfc_priorities"]), name
        assert {dscp: port[keys.DSCP[dscp]].priority for dscp in facts["dscp_to_tc"] or {}} == (
            facts["dscp_to_tc"] or {}
        )
        if "cable" in facts:
            assert f"{port[keys.CABLE_LENGTH]:g}m" == facts["cable"]
            assert port[keys.HEADROOM_POOL] == facts["ingress_lossless_pool"].get("xoff", False)


@pytest.mark.slow
def test_every_stock_design_can_be_owned_as_it_stands(shared, tmp_path):
    (tmp_path / "saved").mkdir()
    for file in (shared / "corpus/sonic").glob("qos-*.json"):
        ports = PLATFORM.parse({"switch1": file.read_text()}).settings
        intent = YAML(typ="safe").load(_STOCK)
        intent["policy"]["mtu"] = "keep"
        lossless = {name: port for name, port in ports.items() if port[keys.PFC[3]] == "on"}
        intent["links"] = [{"a": f"switch1:{name}"} for name in lossless]
        for each in intent["policy"]["classes"].values():
            port, queue = next(iter(lossless.values())), keys.QUEUE[each["priority"]]
            each["ecn"] |= {"min": f"{port[queue.ecn_min].amount}B", "max": f"{port[queue.ecn_max].amount}B"}
        (tmp_path / "stock.yaml").write_text(json.dumps(intent))
        shutil.copy(file, tmp_path / "saved/switch1.json")
        for command in ("diff", "lint"):
            done = cli(command, tmp_path / "stock.yaml", "--configs", tmp_path / "saved")
            assert done.code == 0, f"{file.name}: {done.said}"
