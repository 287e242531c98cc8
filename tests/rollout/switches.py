"""Three switches in one lab that many tests share, and an operator who acts at chosen moments of a run."""

import contextlib
import threading

from dlnet_cfg import lab
from dlnet_cfg.drift.live import connector
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.rollout.plan import Consent
from dlnet_cfg.rollout.store import Store
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.transport.errors import RefusedError
from dlnet_cfg.workflows.push import Push, Terms
from dlnet_cfg.workflows.rollback import roll_back
from dlnet_cfg.workflows.scope import Live
from tests.support import SMALL, Site

FABRIC = """
switches:
  spine1: {role: spine, platform: eos, model: 7060DX5-64S}
  leaf[1-2]: {role: leaf, platform: eos, model: 7060DX5-64S}
links: [{a: "leaf[1-2]:Ethernet33/1", b: "spine1:Ethernet[1-2]/1", speed: 400G, length: 30m}]
"""
NTP = "ntp server 192.0.2.7"
CONSENTS = (Consent.LOSS, Consent.FLAP, Consent.SHARED)


class Operator:
    """Does each deed once, when the run first reports progress that starts with its words."""

    def __init__(self, deeds):
        self.deeds, self.stop, self.heard = dict(deeds), threading.Event(), []

    def review(self, proposal):
        pass

    def agree(self, question):
        pass

    def notify(self, progress):
        self.heard.append(progress.text)
        for words in [words for words in self.deeds if progress.text.startswith(words)]:
            self.deeds.pop(words)()

    def watching(self):
        return contextlib.nullcontext(self.stop)


class Attended(Site):
    """Runs take deeds for the operator, and go to one device at a time."""

    def reboot(self, name):
        lab.reboot(self.lab, name)

    def _run(self, deeds, work):
        self.operator = operator = Operator(deeds)
        result = work(Store(self.state), Live(self.access, workers=1), operator)
        assert not operator.deeds, "the run never came to these moments"
        return result

    def _push(self, how, deeds, terms):
        terms = Terms(**{"limit": ("leaf",), "consents": CONSENTS, "soak": 0, **terms})
        return self._run(deeds, lambda store, live, operator: how(Push(self.intent, live, operator), store, terms))

    def plan(self, **terms):
        return self._push(Push.rehearse, (), terms)[0]

    def start(self, deeds=(), **terms):
        return self._push(Push.start, deeds, terms)

    def resume(self, deeds=(), **terms):
        return self._push(Push.resume, deeds, terms)

    def undo(self, deeds=(), consents=()):
        return self._run(deeds, lambda store, *rest: roll_back(store, store.runs()[-1], *rest, consents))


class Switches(Attended):
    """A push takes leaf1 in wave 1 and leaf2 in wave 2, and only watches spine1."""

    def __init__(self, folder):
        (folder / "fabric.yaml").write_text(SMALL.read_text().split("switches:")[0] + FABRIC)
        super().__init__(folder, folder / "fabric.yaml")
        self.devices = load_fabric(self.intent).devices

    def __enter__(self):
        super().__enter__()
        for name in self.devices:
            with self.driver(name) as driver:
                driver.checkpoint("DLNET-factory")
        self.factory = self.snapshot()
        return self

    def reset(self):
        self.want("")
        for name in self.devices:
            self.fault(name, "none")
            self.reboot(name)
            if lab.show(self.lab, name) != self.factory[name][0]:
                with self.driver(name) as driver:
                    driver.restore("DLNET-factory")
                    driver.save(["write memory"])
        assert self.snapshot() == self.factory

    def driver(self, name):
        return connector(self.devices.values(), load_access(self.access))(self.devices[name])

    def edit_unsaved(self, name, *, pending=False):
        with self.driver(name) as driver:
            driver.apply("DLNET-theirs", [NTP], [f"no {NTP}"], 600)
            if not pending:
                driver.confirm("DLNET-theirs")

    def pending(self, name):
        with self.driver(name) as driver:
            return driver.pending()

    def has_checkpoint(self, name, run):
        """Found by restoring it."""
        with contextlib.suppress(RefusedError), self.driver(name) as driver:
            driver.restore(f"DLNET-{run}-start")
            return True
        return False

    def moved(self):
        return [name for name, state in self.snapshot().items() if state != self.factory[name]]
