"""An emulated Arista EOS switch. `Switch` is its configuration alone, usable with no network."""

from dlnet_cfg.lab.eos.switch import Switch
from dlnet_cfg.lab.syntax import CommandError

__all__ = ["CommandError", "Switch"]
