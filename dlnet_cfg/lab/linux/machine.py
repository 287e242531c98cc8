"""A Linux machine in a folder: it runs commands, answers its stand-ins and keeps files and settings in step."""

from __future__ import annotations

import asyncio
import inspect
import itertools
import shlex
import shutil
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from dlnet_cfg.lab.blueprint import DeviceSpec
from dlnet_cfg.lab.device import Device, Site
from dlnet_cfg.lab.errors import LabError
from dlnet_cfg.lab.faults import Fault
from dlnet_cfg.lab.linux import factory, paths, toolbox, units
from dlnet_cfg.lab.linux.bridge import Bridge
from dlnet_cfg.lab.linux.calls import Call, Origin, Result, Tool, ToolError, lines, origin_of
from dlnet_cfg.lab.linux.netdev import Loopback, Management, Netdevs
from dlnet_cfg.lab.linux.processes import Processes
from dlnet_cfg.lab.linux.services import Services
from dlnet_cfg.lab.linux.settings import Access, Setting, Settings
from dlnet_cfg.lab.linux.ssh import SshServer
from dlnet_cfg.lab.linux.tools import system
from dlnet_cfg.lab.linux.tools.ethtool import ethtool
from dlnet_cfg.lab.linux.tools.ip import ip
from dlnet_cfg.lab.linux.tools.systemd import Systemd
from dlnet_cfg.lab.linux.tree import Tree, indent

_REFUSED = 126
_LINK_POLL_SECONDS = 0.1


class Machine(Device):
    """A subclass adds its `netdevs`, `settings` and `tools` when it is made, and says how its ports forward."""

    def __init__(self, spec: DeviceSpec, site: Site) -> None:
        super().__init__(spec, site)
        folder = site.folder.resolve()
        if ":" in str(folder):
            raise LabError(f"the folder of a lab host cannot have a colon in its path: {folder}")
        self.tree = Tree(folder / "root")
        self.settings = Settings(self.suffers)
        self.netdevs = Netdevs(spec.name, self.settings, self.tree)
        Loopback(self.netdevs)
        taken = {name for port in spec.ports for name in (port.name, port.bundle)}
        Management(next(name for n in itertools.count(1) if (name := f"eno{n}") not in taken), self.netdevs)
        self._tools_folder, self._calls_folder = folder / "bin", folder / "calls"
        self._processes = Processes(self.tree.root, self._tools_folder, self._calls_folder)
        self._bridge = Bridge(self._calls_folder, self._answer)
        self._services = Services(self.tree, self.netdevs.by_name, self._run_unit)
        self._ssh = SshServer(self)
        self._numbers = itertools.count(1)
        self._jobs: dict[str, list[str]] = {}  # those that run, each with the writes to files that have failed
        self._files: dict[str, Setting[str | None]] = {}
        self._saved = ""
        self._settling = False
        self._link_poll: asyncio.TimerHandle | None = None
        self.config_items: dict[str, Callable[[Tree, str], None]] = {}
        self.publishers: list[Callable[[Tree], None]] = []  # each makes kernel files at boot
        # Hundreds of files that few commands read, written only for a command that has the word.
        self.on_demand: dict[str, Callable[[], Mapping[str, object]]] = {}
        self.modules = {"configfs", "bonding", "8021q"}
        systemd = Systemd(self.tree, self._services, self._before_service_change)
        self.tools: dict[str, Tool] = {
            "ip": partial(ip, self.netdevs),
            "ethtool": partial(ethtool, self.netdevs),
            "hostname": partial(system.hostname, spec.name),
            "uname": partial(system.uname, spec.name),
            "modprobe": partial(system.modprobe, self.modules),
            "pgrep": partial(system.pgrep, self._services.daemons),
            "udevadm": system.udevadm,
            "mkdir": partial(system.mkdir, self.tree, self.config_items),
            "rmdir": partial(system.rmdir, self.tree, self.config_items, lambda call: self._settle(call.job)),
            "systemctl": systemd.systemctl,
            "systemd-run": systemd.systemd_run,
        }

    def watch_file(self, path: str) -> None:
        """Count a file among the running settings, which the faults act on."""
        self._files[path] = self.settings.add(f"file {path}", None, _describe_file)

    @property
    @abstractmethod
    def bounces(self) -> int:
        """How often a change has taken a link down."""

    def install(self) -> None:
        """Lay out the files and the tools, before the first boot."""
        factory.install(self.tree, self.spec.name, self.site.credentials.user)
        toolbox.install(self._tools_folder, self.tree.root, self._calls_folder, self.tools)

    async def power_on(self) -> None:
        """All of `listen` but SSH."""
        self.install()
        await self._boot()
        if self.spec.config:
            await self.execute(self.spec.config)

    async def listen(self) -> int:
        await self.power_on()
        return await self._ssh.listen()

    async def close(self) -> None:
        await self._ssh.close()
        await self._power_off()
        await asyncio.to_thread(shutil.rmtree, self.tree.root, ignore_errors=True)  # hosts wait for the disk together

    async def reboot(self) -> None:
        self._ssh.drop_connections()
        await self._power_off()
        await self._boot()

    async def execute(self, text: str) -> str:
        script = paths.relocate(text, self.tree.root)
        result = await self._run(Origin.CONSOLE, ["sh", "-ec", script], "root", mentions=text)
        if result.status:
            cause = (
                result.stderr.strip() or "\n".join(result.stdout.splitlines()[-2:]) or f"exit status {result.status}"
            )
            raise LabError(cause.replace(str(self.tree.root), ""))
        return result.stdout.replace(str(self.tree.root), "")

    async def run_command(self, command: str, stdin: bytes | int = b"", *, as_root: bool = False) -> Result:
        """Run what arrives over the management network. `stdin` is a script, or a descriptor that data comes from."""
        script = stdin.decode(errors="replace") if isinstance(stdin, bytes) else ""
        try:
            paths.check(script, self.tree.root)
            paths.check(command, self.tree.root)
        except LabError as error:
            command = f"echo {shlex.quote(f'lab: {error}')} >&2; exit {_REFUSED}"
        user = "root" if as_root else self.site.credentials.user
        return await self._run(Origin.REMOTE, ["sh", "-c", command], user, stdin, mentions=command + script)

    def running_config(self) -> str:
        self._settle()
        return lines([f"hostname {self.spec.name}", *self.settings.show()])

    def startup_config(self) -> str:
        enabled = [f"enabled {name} for {owner}" for name, owner, _ in units.enabled(self.tree)]
        return lines(enabled) + self.tree.persistent()

    @property
    def reachable(self) -> bool:
        if self.suffers(Fault.LOCKOUT_AFTER_CHANGE):  # a detached process may have undone the change in a file
            self._settle()
        return super().reachable

    def add_fault(self, fault: Fault) -> None:
        super().add_fault(fault)
        if fault is Fault.FAIL_UNDO:
            self.settings.forbid_return()

    def clear_faults(self) -> None:
        self._settle()
        self.settings.allow_return()
        super().clear_faults()

    def changed(self) -> None:
        settling, self._settling = self._settling, True
        try:
            super().changed()
        finally:
            self._settling = settling

    async def _boot(self) -> None:
        self.settings.reset()
        factory.clear_volatile(self.tree)
        for path, setting in self._files.items():
            setting.value = self.tree.read(path)
        self.changed()
        for netdev in self.netdevs.by_name.values():
            netdev.publish(self.tree)
        for publish in self.publishers:
            publish(self.tree)
        for module in self.modules:
            self.tree.make_folder(f"/sys/module/{module}")
        for item in self.config_items:
            self.tree.make_folder(item.rpartition("/")[0])
        self._saved = self.tree.persistent()
        self._bridge.open()
        await self._services.boot()

    async def _power_off(self) -> None:
        self._bridge.close()
        await self._services.shut_down()
        self._processes.end()
        self._jobs.clear()
        if self._link_poll:
            self._link_poll.cancel()

    async def _run_unit(self, argv: list[str], origin: Origin, environment: Mapping[str, str]) -> Result:
        moved = paths.relocate_argv(argv, self.tree.root)
        return await self._run(origin, moved, "root", mentions=" ".join(argv), environment=environment)

    async def _run(
        self,
        origin: Origin,
        argv: list[str],
        user: str,
        stdin: bytes | int = b"",
        *,
        mentions: str,
        environment: Mapping[str, str] | None = None,
    ) -> Result:
        job = f"{origin}.{next(self._numbers)}"
        failures = self._jobs[job] = []
        self._settle()
        self._refresh()
        for files in (files for word, files in self.on_demand.items() if word in mentions):
            for path, value in files().items():
                self.tree.write(path, f"{value}\n")
        try:
            result = await self._processes.run(job, argv, user, stdin, environment)
        except asyncio.CancelledError:
            self._processes.end(job)
            raise
        finally:
            self._finish(job)
        return Result(result.status or int(bool(failures)), result.stdout, result.stderr + lines(failures))

    def _finish(self, job: str) -> None:
        if job not in self._jobs:  # the power went meanwhile
            return
        self._settle(job, last=True)
        failures = self._jobs.pop(job)
        failures += [f"sh: cannot create {path}: Permission denied" for path in self.tree.take_strays()]
        saved, self._saved = self._saved, self.tree.persistent()
        if saved != self._saved and origin_of(job) is Origin.REMOTE:
            self.writes += 1

    async def _answer(self, call: Call) -> Result:
        access = Access(call.origin, call.is_root, partial(self._before_change, call))
        try:
            with self.settings.accessed(access):
                reply = self.tools[call.tool](call)
            reply = await reply if inspect.isawaitable(reply) else reply
        except ToolError as error:
            reply = error.result
        if access.wrote:
            self._wrote(call.origin, 1)
        return Result(0, reply) if isinstance(reply, str) else reply

    def _before_change(self, call: Call) -> None:
        self._settle(call.job)
        if call.origin is Origin.CONSOLE and self._jobs.get(call.job):  # stop an operator at the first error
            raise ToolError(f"{call.tool}: not run, because an earlier write failed")

    def _before_service_change(self, call: Call) -> None:
        self._before_change(call)
        self.writes += call.origin is Origin.REMOTE

    def _settle(self, job: str | None = None, *, last: bool = False) -> None:
        """Take what has been written to plain files into the settings.

        The shell's `echo` has succeeded long before, so a write that fails here fails its job when that ends.
        """
        if self._settling:
            return
        job = job or next(iter(self._jobs), "")
        access = Access(origin_of(job), is_root=True, before_writing=lambda: None)
        count = 0
        with self.settings.accessed(access):
            for path, store in itertools.chain(self._attribute_writes(), self._file_writes(last)):
                count += 1
                try:
                    store()
                except OSError as error:
                    self._jobs.get(job, []).append(f"sh: write error: {path}: {error.strerror}")
        if count:
            self._wrote(access.origin, count)

    def _attribute_writes(self) -> Iterator[tuple[str, Callable[[], None]]]:
        return ((path, partial(store, text)) for path, store, text in self.tree.take_writes())

    def _file_writes(self, last: bool) -> Iterator[tuple[str, Callable[[], None]]]:
        for path, setting in self._files.items():
            text = self.tree.read(path)
            if text != setting.value and (text != "" or last):  # an empty file may be about to be written
                yield path, partial(setting.set, text)
                if setting.value != text:
                    self.tree.remove(path)
                    if setting.value is not None:
                        self.tree.write(path, setting.value)

    def _wrote(self, origin: Origin, count: int) -> None:
        if origin is Origin.REMOTE:
            self.writes += count
        self.changed()
        self._refresh()

    def _refresh(self) -> None:
        """And again for as long as a link is down and a script may be waiting to see it come up."""
        self.tree.refresh()
        if self._link_poll:
            self._link_poll.cancel()
        if self._jobs and not all(self.link_up(port.name) for port in self.spec.ports):
            self._link_poll = asyncio.get_running_loop().call_later(_LINK_POLL_SECONDS, self._refresh)


def _describe_file(text: str | None) -> dict[str, object]:
    return {} if text is None else {"holds": f"this:\n{indent(text)}".rstrip("\n")}
