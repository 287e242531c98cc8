"""A healthy host's outputs, as a person would save them, with ways to spoil each."""

FULL = "32GT/s, Width x16"


def matrix(*rows):
    """Each row is one GPU's distances to the NICs."""
    gpus, nics = [f"GPU{n}" for n in range(len(rows))], [f"NIC{n}" for n in range(len(rows[0].split()))]
    lines = ["\t" + "\t".join([*gpus, *nics, "CPU Affinity", "NUMA Affinity", "GPU NUMA ID"])]
    for n, (gpu, row) in enumerate(zip(gpus, rows, strict=True)):
        peers = (" X " if other == gpu else "NV18" for other in gpus)
        lines.append("\t".join([gpu, *peers, *row.split(), "0-31", str(n), "", "N/A"]))
    return "\n".join([*lines, "", "NIC Legend:", "", *(f"  {nic}: mlx5_{nic[3:]}" for nic in nics), ""])


def lspci(acs=(), nic=FULL, slot=FULL, uplink=FULL, gpu="2.5GT/s (downgraded), Width x16"):
    """A GPU and two NICs on one switch. `nic` and `slot` are of the first."""
    functions = [
        ("00:01.0", "PCI bridge: Intel Corporation Device", "Root Port", "10", FULL, uplink),
        ("10:00.0", "PCI bridge: Broadcom / LSI PEX890xx", "Upstream Port", "11", FULL, uplink),
        ("11:00.0", "PCI bridge: Broadcom / LSI PEX890xx", "Downstream Port", "13", FULL, gpu),
        ("11:01.0", "PCI bridge: Broadcom / LSI PEX890xx", "Downstream Port", "14", slot, nic),
        ("11:02.0", "PCI bridge: Broadcom / LSI PEX890xx", "Downstream Port", "15", FULL, FULL),
        ("13:00.0", "3D controller: NVIDIA Corporation GH100", "Endpoint", "", FULL, gpu),
        ("14:00.0", "Ethernet controller: Mellanox Technologies", "Endpoint", "", FULL, nic),
        ("15:00.0", "Ethernet controller: Mellanox Technologies", "Endpoint", "", FULL, FULL),
    ]
    text = ""
    for address, title, kind, below, capable, running in functions:
        on = "+" if address in acs else "-"
        text += f"{address} {title}\n"
        text += f"\tBus: primary={address[:2]}, secondary={below}, subordinate=15, sec-latency=0\n" if below else ""
        text += f"\tCapabilities: [68] Express (v2) {kind}, MSI 00\n"
        text += f"\t\tLnkCap:\tPort #0, Speed {capable}, ASPM L1\n\t\tLnkSta:\tSpeed {running}\n"
        if kind in ("Root Port", "Downstream Port"):
            text += "\t\tACSCap:\tSrcValid+ TransBlk+ ReqRedir+ CmpltRedir+ UpstreamFwd+\n"
            text += f"\t\tACSCtl:\tSrcValid{on} TransBlk- ReqRedir{on} CmpltRedir{on} UpstreamFwd{on}\n"
        text += "\n"
    return text


def gids(n, *addresses):
    """Each address has a RoCEv1 entry and a RoCEv2 one."""
    entries = [(address, version) for address in ("fe80" + ":0000" * 6 + ":0001", *addresses) for version in (1, 2)]
    return "".join(f"mlx5_{n}\t1\t{i}\t{gid}\t\t\tv{version}\teth{n}\n" for i, (gid, version) in enumerate(entries))


def sysctls(**values):
    values = {"arp_ignore": 0, "arp_announce": 0, "arp_filter": 0, "rp_filter": 0} | values
    scopes = ("all", "eth0", "eth1")
    return "".join(f"net.ipv4.conf.{scope}.{name} = {value}\n" for scope in scopes for name, value in values.items())


V4 = "0000:" * 5 + "ffff:0a00:0001"
V6 = "2001:0db8" + ":0000" * 5 + ":0001"
SHARED = "2: eth0    inet 10.0.0.1/16 scope global eth0\n3: eth1    inet 10.0.1.1/16 scope global eth1\n"
NO_RULES = "0:\tfrom all lookup local\n32766:\tfrom all lookup main\n"


def host(mtu=4096, firmware="28.41.1000", driver="24.10-1.1.4", **others):
    """By command. A keyword names the command that starts with it, and None leaves that out."""
    outputs = {
        "nvidia-smi topo -m": matrix("PIX SYS", "SYS PIX"),
        "lspci -vvv": lspci(),
        "ibdev2netdev": "mlx5_0 port 1 ==> eth0 (Up)\nmlx5_1 port 1 ==> eth1 (Up)\n",
        "ibv_devinfo": "".join(f"hca_id:\tmlx5_{n}\n\t\t\tactive_mtu:\t\t{mtu} (5)\n\n" for n in (0, 1)),
        "show_gids": gids(0, V4) + gids(1, V4),
        "ip -o address": SHARED.replace("/16", "/24"),
        "ip rule": NO_RULES,
        "sysctl -a": sysctls(),
        "pgrep -x lldpad": "",
        "cat /etc/nccl.conf": "NCCL_DEBUG=WARN\n",
        "systemd-detect-virt": "none\n",
    }
    for n in (0, 1):
        outputs[f"dcb dcbx show dev eth{n}"] = "host ieee\n"
        outputs[f"ethtool -i eth{n}"] = (
            f"driver: mlx5_core\nversion: {driver}\nfirmware-version: {firmware} (MT_1)\nbus-info: 0000:1{4 + n}:00.0\n"
        )
    for start, text in others.items():
        outputs[next(command for command in outputs if command.replace(" ", "_").startswith(start))] = text
    return {command: f"$ {command}\n{text}" for command, text in outputs.items() if text is not None}
