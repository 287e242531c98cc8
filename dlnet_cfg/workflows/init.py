"""A first intent: a topology of the size asked for, and the platforms' published values."""

from dlnet_cfg import platforms
from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.topology import Hardware
from dlnet_cfg.intent.topology.panel import Panel
from dlnet_cfg.intent.topology.sizing import Demand, Request, size
from dlnet_cfg.platforms import templates
from dlnet_cfg.platforms.base import Published
from dlnet_cfg.workflows.scope import USAGE

MOST_GPUS = 131_072
SCHEMA_FILE = "dlnet-cfg.schema.json"

_LENGTHS = {"leaf": "3m", "spine": "30m", "superspine": "50m"}
# For what neither platform publishes.
_OURS = {
    "rdma": {"dscp": "26", "priority": "3"},
    "cnp": {"dscp": "48", "priority": "6"},
    "ecn": {"min": "256KiB", "max": "2MiB", "probability": "10%"},
    "watchdog": {"detect": "200ms", "restore": "400ms", "action": "drop"},
    "dcqcn": {},
}


def starter(gpus: int, platform: str, nic: str) -> str:
    """Hosts have eight GPUs, or fewer where that would leave one host alone; the last takes what is left over."""
    of_nic = platforms.get(platforms.NICS[nic]).starter()
    speed = of_nic.speeds[nic]
    rails = next(rails for rails in (8, 4, 2, 1) if 2 * rails <= gpus or rails == 1)
    hosts = -(-gpus // rails)
    tiers, model = _switches(platform, speed, hosts, rails)
    published = {**platforms.get(platform).starter().published, **of_nic.published}
    values = {key: Published(ours, "Not a vendor's values.") for key, ours in _OURS.items()}
    values |= {key: Published(each.values, f"Source: {each.source}.") for key, each in published.items()}
    shape = "on one switch" if tiers == 1 else f"under {tiers} tiers of switches"
    return templates.render(
        "starter.yaml.j2",
        summary=f"{units.count(gpus, 'GPU')} in {units.count(hosts, 'host')}, {shape}",
        schema=SCHEMA_FILE,
        gpus=gpus,
        nic=nic,
        platform=platform,
        model=model,
        speed=f"{speed // 10**9}G",
        hosts=_host_groups(gpus, rails),
        grow_to=2 * hosts,
        tiers=[(role, length, at < tiers) for at, (role, length) in enumerate(_LENGTHS.items()) if at <= tiers],
        **values,
    )


def _switches(platform: str, speed: int, hosts: int, rails: int) -> tuple[int, str]:
    """The number of tiers, and the smallest model that spares a third."""
    fitting = []
    for model in platforms.get(platform).starter().models:
        panel = Panel(Hardware(platform, model), speed)
        alone, above = (Demand(hosts, rails, True, panel, spine) for spine in (None, panel))
        if sizes := size(Request((alone,))) or size(Request((above,), panel)):
            fitting.append((sizes[0].tiers, model))
    if not fitting:
        message = f"no {platform} model holds {units.count(hosts, 'host')} at {units.rate(speed)} in three tiers"
        raise InputError.of(USAGE, message, fix="Ask for fewer GPUs, or for another platform.")
    return next((each for each in fitting if each[0] < 3), fitting[-1])


def _host_groups(gpus: int, rails: int) -> list[tuple[str, str]]:
    """The names of hosts and of their rails."""
    whole, rest = divmod(gpus, rails)
    digits = max(2, len(str(whole + 1)))
    groups = [(_range("gpu", 1, whole, digits), _range("eth", 0, rails - 1))]
    if rest:
        groups.append((_range("gpu", whole + 1, whole + 1, digits), _range("eth", 0, rest - 1)))
    return groups


def _range(prefix: str, first: int, last: int, digits: int = 1) -> str:
    return f"{prefix}{first:0{digits}}" if first == last else f"{prefix}[{first:0{digits}}-{last:0{digits}}]"
