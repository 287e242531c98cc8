"""What no Linux host can do."""

import re
from collections.abc import Iterator, Mapping

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.platforms import switch_wide
from dlnet_cfg.platforms.base import Conflict, Limitation

# The kernel allows more punctuation, but a name also goes into shell words, paths and systemd units.
NETDEV = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,14}"
VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"


def netdev_name(name: str) -> str:
    if not re.fullmatch(NETDEV, name):
        raise ValueError(f"{name} is not a Linux interface name, which has at most 15 letters, digits, '_', '.' or '-'")
    return name


def variable_limitations(settings: Settings) -> Iterator[Limitation]:
    for name, value in settings.under(keys.JOB_ENV).items():
        if not re.fullmatch(VARIABLE, name):
            message, fix = f"{name!r} cannot be the name of a variable", "Use letters, digits and '_'."
        elif not value.isprintable():
            message, fix = f"the value of {name} has a line break or a control character", "Write it on one line."
        else:
            continue
        yield Limitation("unsupported-setting", keys.job_env(name), message, fix)


def conflicts(settings: Mapping[str, Settings]) -> list[Conflict]:
    """A host has one job environment, and one set of processors."""
    asked: dict[str, dict[str, str]] = {}
    for port, held in settings.items():
        for name, value in held.under(keys.JOB_ENV).items():
            asked.setdefault(name, {})[port] = value
    found = [_conflict(name, values) for name, values in asked.items() if len(set(values.values())) > 1]
    return [*found, *switch_wide.conflicts("a host", settings, [keys.C_STATES])]


def _conflict(name: str, values: Mapping[str, str]) -> Conflict:
    first_to_ask = {value: port for port, value in reversed(list(values.items()))}
    listing = " and ".join(f"{port} asks for {value}" for value, port in sorted(first_to_ask.items()))
    message = f"a host has one {name} for all of its rails, but {listing}"
    fix = f"Give these ports the same RDMA class, or set job_env.{name} for the whole host."
    return Conflict(tuple(values), Limitation("unsupported-setting", keys.job_env(name), message, fix))
