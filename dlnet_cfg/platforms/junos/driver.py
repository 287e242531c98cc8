"""Junos through NAPALM, over NETCONF.

A transaction is a confirmed commit whose message is its name. NAPALM's confirm and rollback are not used: they check
nothing, and after a timer has fired its rollback would bring the change back. `commit check` is never sent, since it
confirms whatever is pending.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from jnpr.junos.exception import ConnectError, RpcError, RpcTimeoutError  # type: ignore[import-untyped]
from napalm.base.exceptions import MergeConfigException
from ncclient import NCClientError  # type: ignore[import-untyped]
from ncclient.xml_ import to_xml  # type: ignore[import-untyped]
from paramiko import SSHException

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import lldp
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.driver import OUR_NAME, Connect, Driver, Status, checked_name
from dlnet_cfg.platforms.junos import counters, netconf, tree
from dlnet_cfg.platforms.junos.commands import sparing
from dlnet_cfg.platforms.switch_health import of_ports
from dlnet_cfg.transport.errors import DeviceError, RefusedError, UnreachableError
from dlnet_cfg.transport.login import Login

_TIMER = re.compile(r"rollback in ([0-9]+) ?min")
_Rpcs = dict[str, tuple[str, dict[str, bool]]]  # by command: the RPC behind it, and its arguments
_GATE_RPCS: _Rpcs = {
    "show interfaces extensive": ("get_interface_information", {"extensive": True}),
    "show interfaces queue": ("get_interface_queue_information", {}),
}
_RPCS: _Rpcs = _GATE_RPCS | {"show interfaces diagnostics optics": ("get_interface_optics_diagnostics_information", {})}
_MOST_MINUTES = 65535
_LATE = 60  # seconds by which a switch's own rollback may follow its deadline
_MARGIN = 2  # seconds that a confirm needs to arrive


class _Commit(NamedTuple):
    message: str
    seconds: int
    minutes: int  # of its timer; 0 for a plain commit
    flagged: bool  # the switch says that its rollback is pending


def _refusal(error: BaseException | None) -> str:
    """Only the messages and their places: PyEZ's own text may quote the configuration."""
    errors = getattr(error, "errs", None)
    found = [each for each in errors if each.get("severity") != "warning"] if isinstance(errors, list) else []
    parts = (
        " ".join(
            str(part).strip() for part in (each.get("edit_path"), each.get("message"), each.get("bad_element")) if part
        )
        for each in found or [getattr(error, "rpc_error", None) or {}]
    )
    return "; ".join(dict.fromkeys(filter(None, parts))) or "the switch refused"


class JunosDriver(Driver):
    def __init__(self, device: Device, login: Login) -> None:
        self._device, self._login = device, login
        with self._talking():
            self._napalm = netconf.connect(login)
        self._rpc, self._candidate = self._napalm.device.rpc, self._napalm.device.cu

    @contextmanager
    def _talking(self) -> Iterator[None]:
        address = self._login.address
        try:
            yield
        except (RpcTimeoutError, ConnectError, NCClientError, SSHException, OSError, EOFError) as error:
            raise self._silence(error) from None
        except (RpcError, MergeConfigException) as error:
            # PyEZ reports a lost connection in the middle of a lock, a load or a commit as that step's failure.
            cause = error.__context__
            if isinstance(cause, RpcTimeoutError | ConnectError):
                raise self._silence(cause) from None
            raise RefusedError(_refusal(error if isinstance(error, RpcError) else cause)) from None
        except (LookupError, TypeError, ValueError, AttributeError, SyntaxError) as error:
            if isinstance(error.__context__, RpcTimeoutError | ConnectError):
                raise self._silence(error.__context__) from None
            raise UnreachableError(f"the answer from {address} is cut short, or is not Junos's") from None

    def _silence(self, error: BaseException) -> UnreachableError:
        if isinstance(error, RpcTimeoutError):
            return UnreachableError(f"{self._login.address} did not answer within {self._login.timeout:g} s")
        for cause in (error, error.__context__):
            if isinstance(cause, UnreachableError):
                return cause
        return UnreachableError(f"the connection to {self._login.address} was lost")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The switch gives no lock while the shared candidate holds anyone's edits, so a commit is ours alone."""
        try:
            with self._talking():
                self._candidate.lock()
        except RefusedError as error:
            raise RefusedError(f"someone else is editing its configuration: {error}") from None
        try:
            with self._talking():
                yield
        except RefusedError:
            self._unlock(discard=True)
            raise
        except BaseException:
            self.close()
            raise
        self._unlock(discard=False)

    def _unlock(self, *, discard: bool) -> None:
        with suppress(DeviceError):
            with self._talking():
                if discard:
                    self._napalm.discard_config()
                self._candidate.unlock()
            return
        self.close()

    def _history(self) -> list[_Commit]:
        """The newest first."""
        found = []
        for entry in self._rpc.get_commit_information().iter("commit-history"):
            timer = _TIMER.search(entry.findtext("comment") or "")
            flagged = entry.find("rollback-pending") is not None or "rollback pending" in "".join(entry.itertext())
            seconds = int(entry.find("date-time").get("seconds"))
            found.append(
                _Commit((entry.findtext("log") or "").strip(), seconds, int(timer[1]) if timer else 0, flagged)
            )
        return found

    def _left(self, commit: _Commit) -> int:
        """Seconds until its timer fires, by the switch's own clock."""
        now = self._rpc.get_system_uptime_information().find(".//current-time/date-time").get("seconds")
        return commit.seconds + 60 * commit.minutes - int(now)

    def _waiting(self) -> _Commit | None:
        """The commit that waits for a confirm. Any later commit ends the wait, the switch's own rollback included."""
        newest = next(iter(self._history()), None)
        return newest if newest and (newest.flagged or (newest.minutes and self._left(newest) > -_LATE)) else None

    def _running(self) -> Capture:
        text = self._napalm.get_config(retrieve="running")["running"]
        if text.rstrip()[-1:] not in ("}", ";"):
            raise UnreachableError("the configuration came back cut short")
        return {f"{self._device.name}:configuration": text}

    def read(self) -> Capture:
        with self._talking():
            return self._running()

    def neighbours(self) -> Sequence[lldp.Neighbour]:
        with self._talking():
            reply = self._rpc.get_lldp_neighbors_information()
        # With no neighbours, the reply may be a bare True.
        entries = reply.iter("lldp-neighbor-information") if hasattr(reply, "iter") else ()
        return lldp.from_data([{field.tag: field.text for field in entry} for entry in entries])

    def status(self) -> Status:
        with self._talking():
            found = []
            if commit := self._waiting():
                found.append(commit.message if OUR_NAME.fullmatch(commit.message) else "a confirmed commit")
            if self._napalm.compare_config():
                found.append("uncommitted edits")
            return Status(tuple(found))

    def counters(self) -> Mapping[str, Counters]:
        ports = (port for _, reply in self._show(_GATE_RPCS) for port in reply.iter(counters.PORT))
        return of_ports(counters.read(ports), self._device.ports)

    def probe(self) -> Capture:
        return {command: to_xml(reply) for command, reply in self._show(_RPCS)}

    def _show(self, rpcs: _Rpcs) -> list[tuple[str, Any]]:
        replies = []
        for command, (name, arguments) in rpcs.items():
            with suppress(RefusedError), self._talking():
                replies.append((command, getattr(self._rpc, name)(**arguments)))
        # With nothing to show, a reply may be a bare True.
        return [(command, reply) for command, reply in replies if hasattr(reply, "iter")]

    def apply(self, transaction: str, commands: Sequence[str], inverse: Sequence[str], timer: int) -> None:
        message, minutes = checked_name(transaction), math.ceil(timer / 60)
        if not 0 < minutes <= _MOST_MINUTES:
            raise RefusedError(f"a Junos commit timer runs for 1 to {_MOST_MINUTES} minutes, not {timer} s")
        with self._locked():
            if self._waiting():
                raise RefusedError("a confirmed commit is pending, and ours would confirm it")
            try:
                lines = list(sparing(commands, inverse, tree.parse(self._running())))
            except InputError as error:
                raise RefusedError(str(error)) from None
            if lines:
                self._napalm.load_merge_candidate(config="\n".join(lines))
            self._napalm.commit_config(message=message, revert_in=60 * minutes)

    def confirm(self, transaction: str) -> None:
        late = RefusedError(f"{checked_name(transaction)} is not waiting for a confirm; its timer may have fired")
        with self._locked():
            commit = self._waiting()
            if not commit or commit.message != transaction or self._left(commit) < _MARGIN:
                raise late
            self._napalm.commit_config(message=f"{transaction} confirmed")
            if [each[:3] for each in self._history()[1:2]] != [commit[:3]]:
                raise late

    def abort(self, transaction: str) -> None:
        with self._talking():
            commit = self._waiting()
        if not commit or commit.message != checked_name(transaction):
            return
        with self._locked():
            self._candidate.rollback(rb_id=1)
            # Had the timer fired first, rollback 1 would be our own change.
            if self._history()[0][:3] == commit[:3]:
                self._napalm.commit_config(message=f"{transaction} aborted")
            else:
                self._napalm.discard_config()

    def save(self, commands: Sequence[str]) -> None:
        """A commit is saved as it is made."""

    def checkpoint(self, name: str) -> bool:
        return False

    def restore(self, name: str) -> None:
        raise RefusedError("Junos has no named checkpoints, and its rollback numbers move with every commit")

    def release(self, run: str) -> None:
        """A transaction leaves nothing but its line in the commit history."""

    def close(self) -> None:
        self._napalm.close()


CONNECT: Connect = JunosDriver
