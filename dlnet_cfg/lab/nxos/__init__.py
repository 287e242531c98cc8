"""An emulated Cisco NX-OS switch.

`Switch(DeviceSpec(...))` is its configuration alone, with no network: `configure` types commands into it, and
`running_config` prints the result.
"""

from dlnet_cfg.lab.nxos.switch import Switch
from dlnet_cfg.lab.syntax import CommandError

__all__ = ["CommandError", "Switch"]
