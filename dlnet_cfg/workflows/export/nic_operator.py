"""NicConfigurationTemplates for NVIDIA's NIC Configuration Operator, and the node labels that they select by."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.workflows.export import nic_profile, yaml_text
from dlnet_cfg.workflows.export.nic_profile import Profile
from dlnet_cfg.workflows.export.notes import Notes, comment
from dlnet_cfg.workflows.export.result import Export, vetted
from dlnet_cfg.workflows.scope import managed

_FAMILY = "mlx5"
_DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NODE_NAME = re.compile(rf"{_DNS_LABEL}(\.{_DNS_LABEL})*")
_LONGEST_STEM = 24  # leaves room for the rest in the 63 characters of a label's value
_NODES_A_COMMAND = 64
_USUAL_PORTS = 2  # the operator skips the second on a NIC that has one

# A NIC's model, what it is given, and how many ports it may have.
Kind = tuple[str, Profile, int]


def _stem(fabric: str) -> str:
    """Fabrics share a cluster, so two names never come out alike."""
    stem = "-".join(re.findall("[a-z0-9]+", fabric.lower()))[:_LONGEST_STEM].rstrip("-")
    digest = hashlib.sha256(fabric.encode(errors="surrogatepass")).hexdigest()[:6]
    return stem if stem == fabric else f"{stem}-{digest}".lstrip("-")


def _by_model(host: Device) -> dict[str, list[Port]]:
    found: dict[str, list[Port]] = {}
    for port in host.ports.values():
        if port.hardware:
            found.setdefault(port.hardware.model or port.hardware.platform, []).append(port)
    return found


def _kinds(fabric: Fabric, notes: Notes) -> dict[Kind, list[str]]:
    kinds: dict[Kind, list[str]] = {}
    translate = cache(nic_profile.translate)
    for device in managed(fabric):
        name = [device.name]
        if not device.is_host:
            notes.add("left out, since the operator configures no switch", name)
        elif not _NODE_NAME.fullmatch(device.name.lower()):
            notes.add("left out, since no Kubernetes node can have such a name", name)
        else:
            for model, ports in _by_model(device).items():
                if platforms.NICS.get(model) != _FAMILY:
                    notes.add(f"{model} is left out, since the operator configures only NVIDIA's NICs", name)
                    continue
                results = [translate(each) for each in dict.fromkeys(fabric.settings[port.index] for port in ports)]
                profile, *others = {profile for profile, _ in results}
                if others:
                    notes.add(f"{model} is left out, since its ports differ and a template cannot name one", name)
                    continue
                for remark in (remark for _, remarks in results for remark in remarks):
                    notes.add(f"{model} {remark}", name)
                if profile:
                    planes = max(port.attachment.plane or 0 for port in ports) + 1
                    kinds.setdefault((model, profile, max(planes, _USUAL_PORTS)), []).append(device.name)
    return kinds


def _templates(kind: Kind, label: tuple[str, str], namespace: str, vfs: int) -> Iterator[dict[str, Any]]:
    """A template selects one PCI device id, and some models have several."""
    model, profile, ports = kind
    qos = {"trust": profile.trust, "pfc": profile.pfc} | ({} if profile.tos is None else {"tos": profile.tos})
    firmware = [
        {"name": f"{name}_P{port}", "value": str(value)}
        for name, value in profile.firmware
        for port in range(1, ports + 1)
    ]
    for pci_id in (pci_id for pci_id, nic in platforms.get(_FAMILY).pci_ids.items() if nic == model):
        nic_type = pci_id.rpartition("0x")[2]
        yield {
            "apiVersion": "configuration.net.nvidia.com/v1alpha1",
            "kind": "NicConfigurationTemplate",
            "metadata": {"name": f"dlnet-{label[1]}-{nic_type}", "namespace": namespace},
            "spec": {
                "nodeSelector": dict([label]),
                "nicSelector": {"nicType": nic_type},
                "template": {
                    "numVfs": vfs,
                    "linkType": "Ethernet",
                    "roceOptimized": {"enabled": True, "qos": qos},
                    "rawNvConfig": firmware,
                },
            },
        }


def _labelling(hosts: list[str], label: tuple[str, str]) -> Iterator[str]:
    for at in range(0, len(hosts), _NODES_A_COMMAND):
        nodes = " ".join(hosts[at : at + _NODES_A_COMMAND]).lower()
        yield f"kubectl label --overwrite nodes {nodes} {'='.join(label)}"


def export(fabric: Fabric, namespace: str, vfs: int | None) -> Export:
    findings, notes = vetted(fabric), Notes()
    kinds = _kinds(fabric, notes)
    if not kinds:
        raise notes.nothing_for("the NIC Configuration Operator", "hosts with ConnectX or BlueField NICs")
    counts: Counter[str] = Counter()
    documents: list[str] = []
    commands: list[str] = []
    for kind, hosts in kinds.items():
        model, _, ports = kind
        counts[model] += 1
        label = f"dlnet-cfg/{model}", f"{_stem(fabric.name)}-{model}-{counts[model]}"
        documents += [f"---\n{yaml_text.dump(each)}" for each in _templates(kind, label, namespace, vfs or 0)]
        commands += _labelling(hosts, label)
        notes.add(f"every {model} in the node is configured, even one that the intent does not name", hosts)
        if ports > _USUAL_PORTS:
            notes.add(f"{model} is set on {ports} ports, one a plane; operator 1.3 refuses a NIC with fewer", hosts)
        if vfs is None:
            notes.add("numVfs is required, and 0 switches SR-IOV off; give --vfs if pods use VFs", hosts)
    heading = notes.heading("For NVIDIA's NIC Configuration Operator, 1.2 or later. It reboots nodes to set firmware.")
    heading += comment("The templates select no node until the nodes are labelled:")
    text = heading + "".join(f"#   {command}\n" for command in commands) + "".join(documents)
    script = "#!/bin/sh\n" + Notes().heading("Gives the nodes the labels that the templates select.")
    script += "status=0\n" + "".join(f"{command} || status=1\n" for command in commands) + 'exit "$status"\n'
    return Export(text, notes, {"templates.yaml": text, "label-nodes.sh": script}, findings)
