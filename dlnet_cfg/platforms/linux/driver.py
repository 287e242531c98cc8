"""A Linux host over SSH. It has no transactions of its own, so a watchdog on the host stands in for them."""

import re
from collections.abc import Callable, Mapping, Sequence

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import lldp, templates
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.driver import Driver, Status
from dlnet_cfg.platforms.linux import bundle, environment, limits
from dlnet_cfg.platforms.linux.watchdog import Watchdog, output
from dlnet_cfg.transport.errors import RefusedError
from dlnet_cfg.transport.login import Login
from dlnet_cfg.transport.ssh import Shell

# A write runs a few slow tools for each NIC, so it has several times the timeout of a read.
_WRITE_PATIENCE = 3

Health = Callable[[Capture], Mapping[str, Counters]]


class LinuxDriver(Driver):
    def __init__(self, device: Device, login: Login, family: str, health: Health) -> None:
        self._name, self._ports, self._tuned = device.name, sorted(device.ports), device.tuned
        self._family, self._health = family, health
        self._write_timeout = login.timeout * _WRITE_PATIENCE
        self._shell = Shell(login)
        self._watchdog = Watchdog(self._shell, self._write_timeout)

    def read(self) -> Capture:
        return {self._name: output(self._shell, bundle.collect_script(self._family, self._ports, tuned=self._tuned))}

    def neighbours(self) -> Sequence[lldp.Neighbour]:
        return lldp.read(output(self._shell, "! command -v lldpctl >/dev/null || lldpctl -f json\n"))

    def nics(self) -> Mapping[str, str]:
        rows = (line.split() for line in output(self._shell, templates.render("linux/nics.sh.j2")).splitlines())
        return {row[0]: row[1] for row in rows if len(row) == 2 and re.fullmatch(limits.NETDEV, row[0])}

    def status(self) -> Status:
        return Status(pending=self._watchdog.pending())

    def counters(self) -> Mapping[str, Counters]:
        found = self._health({self._name: self._counters(physical=False)})
        return {port: found.get(port, Counters()) for port in self._ports}

    def probe(self) -> Capture:
        """Each output keeps its command, since most do not name their port."""
        shown = re.finditer(r"^\$ (.+)\n(?:(?!\$ ).*\n)+", self._counters(physical=True), re.M)
        return {match[1]: match[0] for match in shown}

    def inspect(self) -> Capture:
        files = {"nccl_conf": environment.NCCL_CONF, "env_file": environment.ENV_FILE}
        script = templates.render("linux/inspect.sh.j2", family=self._family, ports=self._ports, **files)
        return {self._name: output(self._shell, script)}

    def _counters(self, *, physical: bool) -> str:
        return output(self._shell, templates.render("linux/counters.sh.j2", ports=self._ports, physical=physical))

    def apply(self, transaction: str, commands: Sequence[str], inverse: Sequence[str], timer: int) -> None:
        self._watchdog.apply(transaction, commands, inverse, timer)

    def confirm(self, transaction: str) -> None:
        self._watchdog.confirm(transaction)

    def abort(self, transaction: str) -> None:
        self._watchdog.abort(transaction)

    def save(self, commands: Sequence[str]) -> None:
        if commands:
            output(self._shell, templates.render("linux/save.sh.j2", commands=commands), self._write_timeout)

    def checkpoint(self, name: str) -> bool:
        return False

    def restore(self, name: str) -> None:
        raise RefusedError("a Linux host has no checkpoints")

    def release(self, run: str) -> None:
        self._watchdog.release(run)

    def close(self) -> None:
        self._shell.close()
