"""A SONiC switch over SSH."""

import contextlib
from collections.abc import Mapping, Sequence

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import lldp, templates
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.driver import Connect, Driver, Status
from dlnet_cfg.platforms.linux.shell import system_path
from dlnet_cfg.platforms.linux.watchdog import checked_name
from dlnet_cfg.platforms.sonic import counters, patch, tree
from dlnet_cfg.platforms.sonic.network_driver import SonicNetworkDriver, tables
from dlnet_cfg.platforms.switch_health import of_ports
from dlnet_cfg.transport.errors import RefusedError
from dlnet_cfg.transport.login import Login

_CHECKPOINTS = system_path("/etc/sonic/checkpoints")
_VERSION = system_path("/etc/sonic/sonic_version.yml")


class SonicDriver(Driver):
    def __init__(self, device: Device, login: Login) -> None:
        self._name, self._ports = device.name, sorted(device.ports)
        self._switch = SonicNetworkDriver(login)
        self._switch.open()

    def read(self) -> Capture:
        return self._config("running")

    def startup(self) -> Capture:
        return self._config("startup")

    def _config(self, which: str) -> Capture:
        capture = {self._name: self._switch.get_config(which)[which]}
        with contextlib.suppress(RefusedError):  # the intent's `release` stands in
            capture["sonic_version.yml"] = self._switch.run(f"cat {_VERSION}")
        return capture

    def _digests(self) -> tuple[str, str]:
        """Running and saved. A saved file that cannot be read is not what runs."""
        running, saved = tree.digest(self._switch.running()), ""
        with contextlib.suppress(RefusedError):
            saved = tree.digest(tables(self._switch.get_config("startup")["startup"], "saved configuration"))
        return running, saved

    def neighbours(self) -> Sequence[lldp.Neighbour]:
        return lldp.read(self._switch.run("show lldp table"))

    def status(self) -> Status:
        running, saved = self._digests()
        return Status(self.pending(), unsaved=running != saved, saved_digest=saved)

    def pending(self) -> tuple[str, ...]:
        return self._switch.watchdog.pending()

    def counters(self) -> Mapping[str, Counters]:
        found = of_ports(counters.health(self._show(counters.GATE_COMMANDS)), self._ports)
        return {port: counters.for_gates(each) for port, each in found.items()}

    def probe(self) -> Capture:
        return self._show(counters.COMMANDS)

    def _show(self, commands: Sequence[str]) -> Capture:
        script = templates.render("sonic/counters.sh.j2", commands=commands, ports=self._ports)
        return counters.sections(self._switch.run(script, self._switch.write_timeout))

    def apply(self, transaction: str, commands: Sequence[str], inverse: Sequence[str], timer: int) -> None:
        """A patch fails unless it fits the rows that are there, so the timer's is worked out from them."""
        self._commit(commands, transaction, timer)

    def _commit(self, commands: Sequence[str], transaction: str = "", timer: int | None = None) -> None:
        self._switch.load_merge_candidate(config="\n".join(commands))
        self._switch.commit_config(transaction, revert_in=timer)

    def confirm(self, transaction: str) -> None:
        self._switch.watchdog.confirm(transaction)

    def abort(self, transaction: str) -> None:
        self._switch.watchdog.abort(transaction)

    def save(self, commands: Sequence[str]) -> None:
        if commands:
            self._switch.run(" && ".join(commands), self._switch.write_timeout)
            running, saved = self._digests()
            if running != saved:
                raise RefusedError("after `config save`, its saved configuration is not the running one")

    def checkpoint(self, name: str) -> bool:
        self._switch.run(f"config checkpoint {checked_name(name)}", self._switch.write_timeout)
        return True

    def restore(self, name: str) -> None:
        """`config rollback` would fail on the rows that the buffer manager has written since."""
        kept = tables(self._switch.run(f"cat {_CHECKPOINTS}/{checked_name(name)}.cp.json"), "checkpoint")
        self._commit(patch.commands(tree.written(self._switch.running()), tree.written(kept)))

    def release(self, run: str) -> None:
        self._switch.watchdog.release(run)
        self._switch.run(f"rm -f {_CHECKPOINTS}/{checked_name(run)}*.cp.json")

    def close(self) -> None:
        self._switch.close()


CONNECT: Connect = SonicDriver
