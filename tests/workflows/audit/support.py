"""A fabric whose devices are snapshots, so that an audit needs no lab."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

from dlnet_cfg.drift import shards
from dlnet_cfg.drift.snapshot import Snapshot
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.platforms.base import Boot
from dlnet_cfg.workflows.scope import managed
from tests.support import SMALL, cli, intent

NO_PFC = {keys.PFC[3]: Duplex.OFF}
WEIGHTS = {keys.QUEUE[3].share: 80.0, keys.QUEUE[0].share: 20.0}
FORMATS = ("text", "json", "github", "gitlab", "sarif", "junit", "markdown", "html", "prometheus")


class Still:
    def __init__(self, folder, text="", base=SMALL):
        self.folder, self.state, self.saved = folder, folder / "state", folder / "snapshots"
        self.intent = intent(folder, text, base)
        self.fabric = load_fabric(self.intent)
        self.saved.mkdir(exist_ok=True)
        self.mend()

    def mend(self):
        self.devices = {}
        for device in managed(self.fabric):
            held = {port: each.without([keys.INTENDED]) for port, each in self.fabric.settings_of(device).items()}
            self.devices[device.name] = Snapshot(held, boot=Boot.READY) if device.is_host else Snapshot(held, held)

    def edit(self, name, values, *ports, part="running"):
        held = getattr(self.devices[name], part)
        self.set(name, **{part: held | {port: held[port].updated(values) for port in ports or held}})

    def set(self, name, **fields):
        self.devices[name] = replace(self.devices[name], **fields)

    def save(self, number=0, of=1, minutes_ago=0):
        shard = shards.Shard(number, of)
        share = {name: each for name, each in self.devices.items() if shards.shard_of(name, of) == shard}
        shards.save(self.saved, shard, self.fabric, share, datetime.now(UTC) - timedelta(minutes=minutes_ago))
        return shard.path(self.saved), set(share)

    def judge(self, *more):
        return cli("audit", self.intent, "--configs", self.saved, "--state", self.state, "--format", "json", *more)

    def audit(self, *more):
        self.save()
        return self.judge(*more)


def found(done):
    return [(each["rule"], *each["devices"]) for each in done.json["findings"]]


def with_status(done, status):
    return {name for name, device in done.json["devices"].items() if device["status"] == status}


def outputs(folder, formats=FORMATS):
    return [word for name in formats for word in ("--output", f"{name}={folder / name}")]


def alarms(folder):
    """By format, the words of each thing that it reports."""
    text = {name: (folder / name).read_text() for name in FORMATS if (folder / name).exists()}
    cases = ElementTree.fromstring(text["junit"]).iter("testcase")
    return {
        "github": [line for line in text["github"].splitlines() if line.startswith(("::error", "::warning"))],
        "gitlab": [each["description"] for each in json.loads(text["gitlab"]) if each["severity"] != "info"],
        "sarif": [each["message"]["text"] for each in json.loads(text["sarif"])["runs"][0]["results"]],
        "junit": [case[0].get("message") for case in cases if case.get("classname").endswith(".devices") and len(case)],
        "markdown": [line for line in text["markdown"].splitlines() if line.startswith(("**error", "**warning"))],
    }
