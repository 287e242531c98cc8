"""The most bus bandwidth that a collective can report, given the payload rate of each host's NICs together."""

_RINGS = ("all_reduce", "all_gather", "reduce_scatter", "broadcast", "reduce")


def bus_bandwidth(collective: str, host_rate: float, ranks: int, hosts: int) -> float | None:
    """None for a collective that has no such bound here."""
    if collective == "alltoall":
        # Each rank has its share of the NICs, and needs it only for the ranks of other hosts.
        local = ranks / hosts
        return host_rate / local * (ranks - 1) / (ranks - local)
    return host_rate if collective in _RINGS else None


def ceiling(bound: float, ranks: int, hosts: int) -> float:
    """What no algorithm can pass without reducing in the network: trees send a host's data out only once."""
    return bound * ((ranks - 1) / ranks) / ((hosts - 1) / hosts)
