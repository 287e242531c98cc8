"""What `verify hosts` reports, beside the linter's rules on MTU, GIDs, DCBX and ARP."""

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.verify.catalogue import measured

FAR = measured(
    "nic-far-from-gpu",
    Severity.WARNING,
    what="A rail's NIC reaches its nearest GPU across CPU sockets, or through a CPU where another NIC of the host "
    "shares a PCIe switch with one.",
    why="Its traffic passes a CPU, which limits or rules out direct RDMA from GPU memory, and the rail sets the pace.",
    exceptions="Hosts whose NICs are all on the GPUs' own socket. Ports that carry no jobs.",
    remedy="Move the NIC to a slot beside its GPU, or cable the rail to the NIC that is there.",
)
MAP_DIFFERS = measured(
    "gpu-nic-map-differs",
    Severity.WARNING,
    what="A host pairs its rails with other GPUs than most hosts that have the same rails and NICs, or has another "
    "number of GPUs.",
    why="GPUs of one rank then sit on different rails, so their traffic crosses the spines.",
    exceptions="Waive it for servers of another design.",
    remedy="Check the host's interface names and its NICs' slots, and that every GPU is present.",
)
ACS = measured(
    "pcie-acs-enabled",
    Severity.WARNING,
    what="A PCIe switch port between a NIC and its GPU has ACS set to redirect requests or completions.",
    why="Traffic between the two goes up to the CPU and back, which slows it greatly and can hang a job.",
    exceptions="Virtual machines, which need ACS, are not checked. Waive it on their hypervisors.",
    remedy="Turn ACS off in the BIOS, or run `setpci -s BRIDGE ECAP_ACS+0x6.w=0000` for each bridge at every boot.",
)
DEGRADED = measured(
    "pcie-link-degraded",
    Severity.WARNING,
    what="The PCIe link of a NIC, of a switch above it or of a GPU is narrower or slower than it can be. It is an "
    "error where a NIC's own link is then slower than its port.",
    why="The host cannot keep up with the wire, so it sends slowly and pauses the fabric when it receives.",
    exceptions="A slot of an older generation that still carries the port's speed. A GPU's speed, which drops at rest.",
    remedy="Reseat the card and its riser, and check the slot's generation and bifurcation in the BIOS.",
)
FIRMWARE = measured(
    "nic-firmware-differs",
    Severity.WARNING,
    what="A NIC runs other firmware than most NICs of its model.",
    why="Congestion control and link training change between releases, so these NICs may behave unlike the rest.",
    exceptions="An upgrade that is under way. Boards of different makers may never have the same release.",
    remedy="Bring them to one release.",
)
DRIVER = measured(
    "nic-driver-differs",
    Severity.WARNING,
    what="A NIC has another driver version than most NICs of its model.",
    why="Defaults and direct access to GPU memory depend on the driver, so these hosts may behave unlike the rest.",
    exceptions="Where over a quarter of the NICs have the kernel's driver and over a quarter the vendor's, the mix is "
    "taken as meant, and each is compared with its own kind.",
    remedy="Install one version everywhere.",
)

RULES = (FAR, MAP_DIFFERS, ACS, DEGRADED, FIRMWARE, DRIVER)
