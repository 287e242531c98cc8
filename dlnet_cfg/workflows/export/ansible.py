"""An Ansible inventory, and a role that installs the host bundles. Bundles are copied, and never templated."""

import json
import re
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.platforms import templates
from dlnet_cfg.platforms.linux import bundle
from dlnet_cfg.workflows.compile import MANIFEST, compile_fabric
from dlnet_cfg.workflows.export import yaml_text
from dlnet_cfg.workflows.export.notes import Notes
from dlnet_cfg.workflows.export.result import Export
from dlnet_cfg.workflows.scope import USAGE, managed

_ROLE = "roles/dlnet_roce"
_TEMPLATES = {"playbook.yml": "playbook", f"{_ROLE}/defaults/main.yml": "defaults", f"{_ROLE}/tasks/main.yml": "tasks"}
_PATHS = {"unit": bundle.UNIT, "script_path": bundle.SCRIPT_PATH, "unit_path": bundle.UNIT_PATH}


def _group(kind: str, name: str) -> str:
    return f"{kind}_{re.sub('[^a-z0-9]', '_', name)}"


def _groups(fabric: Fabric, bundles: dict[str, str]) -> dict[str, Any]:
    groups: dict[str, Any] = {}
    for device in managed(fabric):
        for group in (_group("role", device.role), _group("platform", platforms.of(device).name)):
            groups.setdefault(group, {"hosts": {}})["hosts"][device.name] = {}
    children: dict[str, Any] = {}
    for host, name in bundles.items():
        entry = children.setdefault(_group("bundle", name), {"vars": {"dlnet_roce_bundle": name}, "hosts": {}})
        entry["hosts"][host] = {}
    for name in ("all", "ungrouped", "dlnet_hosts", *groups, *children):
        if device_of_name := fabric.devices.get(name):
            message = f"{name} is also the name of a group, and Ansible would take one for the other"
            raise InputError.of(USAGE, message, device_of_name.origin, "Rename the device.")
    return dict(sorted(groups.items())) | {"dlnet_hosts": {"children": children}}


def export(fabric: Fabric) -> Export:
    compiled, notes = compile_fabric(fabric), Notes()
    bundles = {}
    for name, entry in json.loads(compiled.files[MANIFEST])["devices"].items():
        if fabric.devices[name].is_host:
            bundles[name] = entry["files"][0].split("/")[1]
        else:
            notes.add("the playbook configures no switch; push to them, or export their configuration", [name])
    if not bundles:
        raise notes.nothing_for("the Ansible role", "a managed host")
    notes.add("the playbook has no lossless order, health gate or rollback, which push has", bundles)
    inventory = notes.heading("An Ansible inventory. With --out DIR, a playbook and its role are written beside it.")
    inventory += "---\n" + yaml_text.dump({"all": {"children": _groups(fabric, bundles)}})
    files = {"inventory.yml": inventory}
    for path, template in _TEMPLATES.items():
        files[path] = templates.render(f"ansible/{template}.yml.j2", heading=Notes().heading(), **_PATHS)
    for path, text in compiled.files.items():
        if path.startswith("hosts/"):
            files[f"{_ROLE}/files/{path.removeprefix('hosts/')}"] = text
    return Export(inventory, notes, files, compiled.findings)
