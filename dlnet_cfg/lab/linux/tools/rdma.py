"""`rdma link` and `ibv_devinfo`."""

from __future__ import annotations

import json
from collections.abc import Sequence

from dlnet_cfg.lab.linux.calls import Call, ToolError, lines
from dlnet_cfg.lab.linux.nic import ROCE_MTUS, Nic, roce_mtu
from dlnet_cfg.lab.linux.tools.options import parse_options


def rdma(nics: Sequence[Nic], call: Call) -> str:
    options, args = parse_options(call, "j", ["json"])
    if args[:1] != ["link"]:
        raise ToolError(f"Object '{' '.join(args[:1])}' is unknown, try \"rdma help\".")
    if args[1:2] not in ([], ["show"]) or len(args) > 3:
        raise ToolError(f"Unknown parameter '{args[-1]}'.")
    links = [
        {
            "ifindex": index,
            "ifname": nic.rdma,
            "port": 1,
            "state": "ACTIVE" if nic.is_up() else "DOWN",
            "physical_state": "LINK_UP" if nic.is_up() else "DISABLED",
            "netdev": nic.name,
            "netdev_index": nic.index,
        }
        for index, nic in enumerate(sorted(nics, key=lambda nic: nic.pci))
        if args[2:] in ([], [nic.rdma], [f"{nic.rdma}/1"])
    ]
    if args[2:] and not links:
        raise ToolError("Wrong device name")
    if options:
        return json.dumps(links, separators=(",", ":")) + "\n"
    row = "link {ifname}/{port} state {state} physical_state {physical_state} netdev {netdev} "
    return lines([row.format_map(link) for link in links])


def ibv_devinfo(nics: Sequence[Nic], call: Call) -> str:
    options, _ = parse_options(call, "d:i:", ["ib-dev=", "ib-port="])
    name = options.get("-d") or options.get("--ib-dev")
    chosen = [nic for nic in sorted(nics, key=lambda nic: nic.pci) if name in (None, nic.rdma)]
    if not chosen:
        raise ToolError(f"IB device '{name}' wasn't found" if name else "No IB devices found", 255)
    if (options.get("-i") or options.get("--ib-port") or "1") != "1":
        raise ToolError("Invalid port requested for device", 255)
    return "".join(map(_device, chosen))


def _device(nic: Nic) -> str:
    mac = bytes.fromhex(nic.mac.replace(":", ""))
    guid = (mac[:3] + b"\x03\x00" + mac[3:]).hex(":", 2)
    mtu = roce_mtu(nic.mtu.value)
    return (
        f"hca_id:\t{nic.rdma}\n"
        "\ttransport:\t\t\tInfiniBand (0)\n"
        f"\tfw_ver:\t\t\t\t{nic.versions()[1].split()[0].partition('/')[0]}\n"
        f"\tnode_guid:\t\t\t{guid}\n"
        f"\tsys_image_guid:\t\t\t{guid}\n"
        f"\tvendor_id:\t\t\t{nic.identity.oui:#06x}\n"
        f"\tvendor_part_id:\t\t\t{nic.identity.part}\n"
        "\thw_ver:\t\t\t\t0x0\n"
        f"\tboard_id:\t\t\t{nic.identity.board}\n"
        "\tphys_port_cnt:\t\t\t1\n"
        "\t\tport:\t1\n"
        f"\t\t\tstate:\t\t\t{'PORT_ACTIVE (4)' if nic.is_up() else 'PORT_DOWN (1)'}\n"
        "\t\t\tmax_mtu:\t\t4096 (5)\n"
        f"\t\t\tactive_mtu:\t\t{mtu} ({ROCE_MTUS.index(mtu) + 1})\n"
        "\t\t\tsm_lid:\t\t\t0\n"
        "\t\t\tport_lid:\t\t0\n"
        "\t\t\tport_lmc:\t\t0x00\n"
        "\t\t\tlink_layer:\t\tEthernet\n\n"
    )
