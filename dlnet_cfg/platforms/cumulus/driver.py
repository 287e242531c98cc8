"""Cumulus Linux through our own NAPALM driver, over the NVUE REST API."""

import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence

from napalm.base.exceptions import CommitError, MergeConfigException

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import lldp
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.cumulus import counters, revisions
from dlnet_cfg.platforms.cumulus.nvue import NvueDriver
from dlnet_cfg.platforms.cumulus.rest import quoted
from dlnet_cfg.platforms.cumulus.tree import Tree, leaves
from dlnet_cfg.platforms.driver import OUR_NAME, Connect, Driver, Status, checked_name
from dlnet_cfg.platforms.switch_health import of_ports
from dlnet_cfg.transport.errors import RefusedError, UnreachableError
from dlnet_cfg.transport.login import Login


def _digest(tree: Tree) -> str:
    """The header is not configuration, and names the revision."""
    said = sorted((path, str(value)) for path, value in leaves(tree) if path[0] != "header" and path[1:])
    return hashlib.sha256(repr(said).encode()).hexdigest()


class CumulusDriver(Driver):
    def __init__(self, device: Device, login: Login) -> None:
        self._device, self._address = device, login.address
        self._napalm = NvueDriver(login)
        self._rest = self._napalm.rest
        with self._talking():
            self._napalm.open()

    @contextlib.contextmanager
    def _talking(self, transaction: str | None = None) -> Iterator[None]:
        """No connection is left idle, since a write on one that has gone stale would have no known outcome."""
        if transaction is not None:
            self._napalm.transaction = checked_name(transaction)
        try:
            yield
        except (CommitError, MergeConfigException) as error:
            raise RefusedError(str(error)) from None
        except ValueError:
            raise UnreachableError(f"the answer from {self._address} is not NVUE's") from None
        finally:
            self._napalm.close()

    def read(self) -> Capture:
        with self._talking():
            return {f"{self._device.name}:applied": self._napalm.get_config(retrieve="running")["running"]}

    def startup(self) -> Capture:
        with self._talking():
            return {f"{self._device.name}:startup": self._napalm.get_config(retrieve="startup")["startup"]}

    def pending(self) -> tuple[str, ...]:
        with self._talking():
            return tuple(self._pending())

    def _pending(self) -> Iterator[str]:
        """Tools leave revisions behind, so another's counts only if it has edits and is newer than the last apply."""
        is_stale = False
        for revision in reversed(revisions.listed(self._rest)):
            is_stale |= revision.state in revisions.KEPT
            if not revision.is_open:
                continue
            if OUR_NAME.fullmatch(revision.message):
                yield revision.message
            elif revision.state != revisions.PENDING or (not is_stale and self._differs(revision.name)):
                yield f"revision {quoted(revision.name)}"

    def _differs(self, revision: str) -> bool:
        return _digest(self._napalm.tree(revision)) != _digest(self._napalm.tree("applied"))

    def status(self) -> Status:
        with self._talking():
            applied, startup = (_digest(self._napalm.tree(name)) for name in ("applied", "startup"))
            return Status(tuple(self._pending()), applied != startup, startup)

    def counters(self) -> Mapping[str, Counters]:
        return of_ports(counters.read(self._show(counters.gate_paths)), self._device.ports)

    def probe(self) -> Capture:
        return {command: json.dumps(reply) for command, reply in self._show(counters.paths).items()}

    def _show(self, paths: Callable[[str], Sequence[Sequence[str]]]) -> dict[str, Tree]:
        """By command. NVUE shows counters for one port at a time."""
        with self._talking():
            replies = {"nv show interface": self._shown("interface", include=counters.LINK_FIELDS)}
            for port in self._device.ports:
                replies |= {f"nv show {' '.join(path)}": self._shown(*path) for path in paths(port)}
        return {command: reply for command, reply in replies.items() if reply}

    def neighbours(self) -> Sequence[lldp.Neighbour]:
        with self._talking():
            return lldp.from_data(self._rest.request("GET", "interface", include="/*/lldp/neighbor"))

    def _shown(self, *path: str, include: Sequence[str] = ()) -> Tree:
        """Empty where this release does not have it."""
        try:
            return self._rest.request("GET", *path, rev="operational", include=list(include))
        except RefusedError:
            return {}

    def apply(self, transaction: str, commands: Sequence[str], inverse: Sequence[str], timer: int) -> None:
        """The switch takes a revision back by itself, so it has no use for `inverse`."""
        with self._talking(transaction):
            if pending := list(self._pending()):
                raise RefusedError(f"someone else's change is pending: {', '.join(pending)}")
            self._napalm.load_merge_candidate(config="\n".join(commands))
            self._napalm.commit_config(revert_in=timer)

    def confirm(self, transaction: str) -> None:
        with self._talking(transaction):
            self._napalm.confirm_commit()

    def abort(self, transaction: str) -> None:
        with self._talking(transaction):
            self._napalm.rollback()

    def save(self, commands: Sequence[str]) -> None:
        """With automatic saving there is nothing left to do."""
        with self._talking():
            if commands and self._differs("startup"):
                self._napalm.save_config()
                if self._differs("startup"):
                    raise RefusedError("the startup configuration still differs from the applied one after saving")

    def checkpoint(self, name: str) -> bool:
        """A revision cannot be kept under a name of ours without applying it."""
        return False

    def restore(self, name: str) -> None:
        raise RefusedError("Cumulus Linux has no checkpoints")

    def release(self, run: str) -> None:
        """Those that were applied are the switch's history, and stay."""
        with self._talking(run):
            for revision in revisions.listed(self._rest):
                if revision.message.startswith(run) and not revision.is_open and revision.state not in revisions.KEPT:
                    with contextlib.suppress(RefusedError):
                        self._rest.request("DELETE", "revision", revision.name)

    def close(self) -> None:
        self._napalm.close()


CONNECT: Connect = CumulusDriver
