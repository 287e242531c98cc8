"""Lines broken in two, in a configuration whose blocks are told by their indentation alone."""

import re
from collections.abc import Sequence
from itertools import pairwise

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin

_HOLDS_QOS = re.compile(
    r"int(?:erface)? |(?:qos )?profile |policy-map |port-profile |system |vlan |control-plane|conf|hardware |platform "
    r"|qos |priority-flow-control |(?:no|default) |exit$|end$|!!"
)
_NEEDS_HOLDER = re.compile(
    r"priority-flow-control (?:on|mode|priority)|service-profile |service-policy type (?:qos|queuing) |qos trust "
    r"|(?:uc-)?tx-queue [0-7]$|class type (?:queuing|network-qos) |random-detect |(?:no )?switchport$|channel-group "
)
_LONG = re.compile(r"random-detect |match (?:dscp|cos) |qos map |dlb-interface ")
_REST = re.compile(
    r"[0-9,/-]|Eth[0-9]|to |(?:[a-z-]+ )?[0-9 ]*(?:[kKm]?bytes|ecn$|weight |[a-z-]*probability |[a-z-]+-threshold )"
)


def _refusal(origin: Origin, problem: str) -> InputError:
    fix = "Save the configuration again, with no wrapping of long lines and nothing typed while it prints."
    return InputError.of("invalid-config", problem, origin, fix)


def refuse_broken(lines: Sequence[tuple[bool, str, Origin]]) -> None:
    """The rest of a wrapped line starts at the margin, where it would end its block and take the lines below.

    Each line comes with whether it is at the margin.
    """
    if all(is_top for is_top, _, _ in lines):
        return
    stray, in_holder = None, False
    for (was_top, above, before), (is_top, text, origin) in pairwise(lines):
        if is_top and _LONG.match(above) and _REST.match(text) and not _LONG.match(text):
            raise _refusal(origin, "this is the rest of the line above, which has been wrapped")
        if was_top and not stray:
            in_holder = bool(_HOLDS_QOS.match(above))
        if is_top:
            # Any other block may quote such lines, as a script does, but a switch prints a gap before it.
            breaks_in = in_holder and origin.line == before.line + 1 and not _HOLDS_QOS.match(text)
            stray = (stray or origin) if breaks_in else None
        elif stray and _NEEDS_HOLDER.match(text):
            raise _refusal(stray, "this line breaks into a block: it has been wrapped, or is not configuration")
