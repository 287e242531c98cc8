"""Known faults that no rule looks for, each with the reason."""

from collections.abc import Mapping
from types import MappingProxyType

OUT_OF_REACH: Mapping[str, str] = MappingProxyType(
    {
        "disruptive-qos-change": (
            "It is a property of a change, not of a fabric. A push names the changes that may drop traffic or bounce "
            "links, and refuses them without `--allow loss` or `--allow flap`."
        ),
        "dual-tor-bounce-same-priority": (
            "It needs a pair of leaves of which the standby tunnels to the active one. An intent cannot declare "
            "such a pair, and no tunnel's priority map is read."
        ),
    }
)
