"""From `topology:` to switches, hosts and links. People cable from the result, so it may never change."""

from dlnet_cfg.fabric.names import MOST_NAMES
from dlnet_cfg.intent.inventory import Inventory
from dlnet_cfg.intent.mistakes import Mistakes
from dlnet_cfg.intent.model import Intent
from dlnet_cfg.intent.topology.advice import refuse
from dlnet_cfg.intent.topology.cabling import cable, ports_needed
from dlnet_cfg.intent.topology.design import Reader
from dlnet_cfg.intent.topology.naming import name_switches
from dlnet_cfg.intent.topology.sizing import size
from dlnet_cfg.intent.wiring import Wiring


def generate(intent: Intent, inventory: Inventory, wiring: Wiring, mistakes: Mistakes) -> None:
    """Adds the topology's devices and cables, or its mistakes."""
    before = len(mistakes)
    design = Reader(inventory, mistakes).read(intent)
    sizes = design and size(design.request)
    if design and sizes:
        names = name_switches(design, sizes)
        if (ports := ports_needed(design, sizes, names)) > MOST_NAMES:
            message = f"the topology has {ports:,} ports, and an intent may hold {MOST_NAMES:,} ports"
            mistakes.add(message, design.node.key_origin, "Check `grow_to` and the ranges' ends.")
        for tier, switches in names.by_tier.items():
            inventory.add_switches(switches, tier.role, tier.entry, tier.node)
        if len(mistakes) == before:
            cable(design, sizes, names, wiring)
            return
    # Requirements that could not be read might have allowed it.
    elif design and "requirements" not in intent.gaps.sections:
        refuse(design, mistakes)
    inventory.excuse(["*"], intent.root.origin)
