"""A loaded fabric as its counters show it, to which a test adds a fault."""

from dataclasses import replace

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.verify.links.check import check
from dlnet_cfg.verify.links.samples import Sample
from dlnet_cfg.verify.outputs import Gathered
from tests.support import BASE

FABRIC = load_fabric(BASE)
GB = 10**9
LIFETIME = 10**15  # every counter starts here, errors too

_PORT = {
    **dict.fromkeys(("link_downs", "fcs_errors", "symbol_errors", "fec_uncorrectable", "oversize"), 0),
    "packets": 5_000_000,
    "drops": {0: 7, 3: 0},
    "tx_bytes": {0: 1000, 3: 20 * GB},
    "pauses_sent": {0: 0, 3: 300},
    "pauses_received": {0: 0, 3: 300},
}
_SWITCH = {**_PORT, "storms": 0, "ingress_drops": {3: 0}, "marks": {3: 4000}}
_NIC = {
    **_PORT,
    **dict.fromkeys(("marks_received", "cnps_sent", "cnps_handled"), 4000),
    "retransmits": 0,
    "sequence_errors": 0,
    "rdma_tx_bytes": 19 * GB,
}


def light(rx=0.5, tx=1.0):
    return tuple(Light(way, 1, power, -10, -7, 4.5, 7) for way, power in (("rx", rx), ("tx", tx)))


def _total(rate, seconds):
    if isinstance(rate, dict):
        return {lane: _total(each, seconds) for lane, each in rate.items()}
    return None if rate is None else LIFETIME + round(rate * seconds)


class Scene:
    def __init__(self, fabric=FABRIC):
        self.fabric = fabric
        self.ports = {str(port): port for port in fabric.ports}
        self.rates = {name: dict(_NIC if port.device.is_host else _SWITCH) for name, port in self.ports.items()}
        self.states = {name: {"up": True, "speed": 400 * GB, "light": light()} for name in self.ports}
        self.seconds = dict.fromkeys(fabric.devices, 10)
        self.unread = set()

    def on(self, prefix):
        return [name for name in self.ports if name.startswith(prefix)]

    def count(self, *ports, **rates):
        """A port that the intent lacks is added to its device."""
        for port in ports:
            self.rates[port] = self.rates.get(port, _SWITCH) | rates
        return self

    def show(self, *ports, **state):
        for port in ports:
            self.states[port] |= state
        return self

    def without(self, *devices):
        self.unread.update(devices)
        return self

    def pause(self, sender, rate=25_000, flowing=0, watchdog=0):
        self.count(sender, pauses_sent={3: rate})
        return self.count(
            str(self.ports[sender].peer), pauses_received={3: rate}, tx_bytes={3: flowing}, storms=watchdog
        )

    def _round(self, share):
        wanted = [name for name, device in self.fabric.devices.items() if device.managed]
        samples = {name: Sample(self.seconds[name] * share, {}) for name in wanted if name not in self.unread}
        for name, rates in self.rates.items():
            device, _, port = name.partition(":")
            if sample := samples.get(device):
                totals = {field: _total(rate, sample.at) for field, rate in rates.items()}
                sample.ports[port] = replace(Counters(**totals), **self.states.get(name, {}))
        return Gathered(samples, {name: None if name in samples else "refused" for name in wanted})

    def rounds(self):
        return [self._round(0), self._round(1)]

    def health(self, usual=None, samples=2):
        return check(self.fabric, self.rounds()[-samples:], usual)

    def verify(self, usual=None, samples=2):
        return self.health(usual, samples).verification

    def only(self, rule, usual=None):
        found = self.verify(usual).findings
        assert [each.rule for each in found] == [rule], found
        return found[0]


def gaps(verification, rule):
    return {each.reason: each.devices for each in verification.not_checked if each.rule == rule}
