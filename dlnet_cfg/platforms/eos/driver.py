"""EOS through NAPALM, over eAPI.

NAPALM connects, reads and stages. Its commit, confirm and rollback are not used: they save, or overwrite the one
rollback file that all of its users share.
"""

import json
import logging
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.client import HTTPException, HTTPSConnection
from typing import Any

from napalm.base.exceptions import MergeConfigException, UnsupportedVersion
from napalm.eos import EOSDriver
from pyeapi.eapilib import CommandError, EapiConnection, EapiError

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import lldp
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.driver import OUR_NAME, Connect, Driver, Status, checked_name
from dlnet_cfg.platforms.eos import capture, counters
from dlnet_cfg.platforms.shown import Reply
from dlnet_cfg.platforms.switch_health import of_ports
from dlnet_cfg.transport import https
from dlnet_cfg.transport.errors import RefusedError, UnreachableError
from dlnet_cfg.transport.login import Login

# It logs whole replies, configs included, and tracebacks for errors that we report ourselves.
logging.getLogger("pyeapi.eapilib").disabled = True

_PORT = 443
_SESSIONS = "show configuration sessions detail"
_LONGEST_TIMER = 24 * 3600 - 1
_POLL = 0.5


class _Eapi(EapiConnection):  # type: ignore[misc]
    """pyeapi over our own connection, which verifies TLS and knows the jump host."""

    def __init__(self, host: str, username: str, password: str, timeout: float, connection: HTTPSConnection) -> None:
        super().__init__()
        self.transport = connection
        self.authentication(username, password)


def _timed(shown: Mapping[str, Any]) -> set[str]:
    """Sessions that wait for a confirm. From 4.32 the timer is shown apart from its session."""
    older = {name for name, session in shown["sessions"].items() if session["state"] == "pendingCommitTimer"}
    return older | {shown.get("commitTimerSessionName") or ""} - {""}


def _pending(shown: Mapping[str, Any]) -> set[str]:
    return _timed(shown) | {name for name, session in shown["sessions"].items() if session["state"] == "pending"}


def _refusal(error: CommandError) -> str:
    """Only the failed command's own errors: the others' output may be a config."""
    if re.search(r"command 1 of .*enable", error.error_text):
        return "the switch refused `enable`; check enable_env and the user's privileges"
    last = error.output[-1] if error.output else {}
    return "; ".join([error.error_text, *map(str, last.get("errors", ()))])


class EosDriver(Driver):
    def __init__(self, device: Device, login: Login) -> None:
        self._device, self._login = device, login
        password = login.password()
        if password is None:
            raise UnreachableError("eAPI needs a password: give password_env or password_file in the access file")
        self._connection = https.connection(login, _PORT)
        options = {
            "transport": _Eapi,
            "connection": self._connection,
            "enable_password": login.enable_password() or "",
            "lock_disable": True,  # `apply` makes the same check, without the ten seconds' wait
        }
        self._napalm = EOSDriver(login.address, login.user, password, login.timeout, options)
        self._refused: set[str] = set()
        with self._talking():
            self._napalm.open()

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except CommandError as error:
            raise RefusedError(_refusal(error)) from None
        except MergeConfigException as error:
            cause = error.__context__
            raise RefusedError(_refusal(cause) if isinstance(cause, CommandError) else "refused") from None
        except UnsupportedVersion:
            raise RefusedError("NAPALM needs EOS 4.23 or later") from None
        except EapiError as error:
            raise UnreachableError(self._silence(error)) from None
        except (HTTPException, LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise UnreachableError(f"the answer from {self._login.address} is cut short, or is not eAPI") from None

    def _silence(self, error: EapiError) -> str:
        address = self._login.address
        cause = error.__context__ if error.message.startswith(("Socket error", "unable to connect")) else None
        if isinstance(cause, TimeoutError):
            return f"{address} did not answer within {self._login.timeout:g} s"
        if isinstance(cause, OSError):
            return f"the connection to {address} was lost: {cause.strerror or cause}"
        if isinstance(cause, ValueError):
            return f"the answer from {address} is not eAPI; is `management api http-commands` enabled?"
        return f"{address} did not accept the login of {self._login.user}"

    def _run(self, *commands: object, encoding: str = "json") -> list[Any]:
        replies: list[Any] = self._napalm.device.run_commands(list(commands), encoding=encoding)
        return replies

    def _config(self, which: str) -> Capture:
        with self._talking():
            text = self._napalm.get_config(retrieve=which)[which]
        if text.split()[-1:] != ["end"]:
            raise UnreachableError(f"the {which} configuration came back cut short")
        return {f"{self._device.name}:{which}-config": text}

    def read(self) -> Capture:
        return self._config("running")

    def startup(self) -> Capture:
        return self._config("startup")

    def neighbours(self) -> Sequence[lldp.Neighbour]:
        with self._talking():
            return lldp.from_data(self._run("show lldp neighbors detail"))

    def _digests(self) -> tuple[str, str]:
        configs = self._napalm.get_config()
        return capture.digest(configs["running"]), capture.digest(configs["startup"])

    def pending(self) -> tuple[str, ...]:
        with self._talking():
            return tuple(sorted(_pending(self._run(_SESSIONS)[0])))

    def status(self) -> Status:
        with self._talking():
            running, startup = self._digests()
            return Status(self.pending(), running != startup, startup)

    def counters(self) -> Mapping[str, Counters]:
        return of_ports(counters.read(self._show(counters.GATE_COMMANDS)), self._device.ports)

    def probe(self) -> Capture:
        return {command: json.dumps(data) for command, data in self._show(counters.COMMANDS)}

    def _show(self, revisions: Mapping[str, int]) -> list[Reply]:
        """One request. A command that the switch refuses is not asked again on this connection."""
        with self._talking():
            while asked := [command for command in revisions if command not in self._refused]:
                try:
                    replies = self._run(*({"cmd": command, "revision": revisions[command]} for command in asked))
                    return [Reply(*each) for each in zip(asked, replies, strict=True)]
                except CommandError as error:
                    failed = len(error.output or ()) - 2  # the first reply is to `enable`
                    if failed < 0:
                        raise
                    self._refused.add(asked[failed])
        return []

    def apply(self, transaction: str, commands: Sequence[str], inverse: Sequence[str], timer: int) -> None:
        """The switch takes a session back by itself, so it has no use for `inverse`."""
        session = checked_name(transaction)
        if not 0 < timer <= _LONGEST_TIMER:
            raise RefusedError(f"an EOS commit timer runs for less than 24 hours, not {timer} s")
        with self._talking():
            if pending := _pending(self._run(_SESSIONS)[0]):
                raise RefusedError(f"a configuration session is pending: {', '.join(sorted(pending))}")
            self._napalm.config_session = session
            try:
                self._napalm.load_merge_candidate(config=list(commands))
            finally:
                # While it knows the name, NAPALM aborts the session on close and on garbage collection.
                self._napalm.config_session = None
            clock = time.strftime("%H:%M:%S", time.gmtime(timer))
            self._run(f"configure session {session} commit timer {clock}", encoding="text")

    def confirm(self, transaction: str) -> None:
        """Committing a session that has expired is accepted in silence, so the commit's own request looks again."""
        commit = f"configure session {checked_name(transaction)} commit"
        with self._talking():
            for request in ((_SESSIONS,), (_SESSIONS, commit)):
                if transaction not in _timed(self._run(*request)[0]):
                    raise RefusedError(f"{transaction} is not waiting for a confirm; its timer may have fired")

    def abort(self, transaction: str) -> None:
        abort = f"configure session {checked_name(transaction)} abort"
        deadline = time.monotonic() + self._login.timeout
        with self._talking():
            if transaction not in _pending(self._run(_SESSIONS)[0]):
                return
            shown = self._run(abort, _SESSIONS)[1]
            while transaction in _pending(shown):
                if time.monotonic() > deadline:
                    raise RefusedError(f"{transaction} is still pending after its abort")
                time.sleep(_POLL)
                shown = self._run(_SESSIONS)[0]

    def save(self, commands: Sequence[str]) -> None:
        if not commands:
            return
        with self._talking():
            self._run(*commands, encoding="text")
            running, startup = self._digests()
            if running != startup:
                raise RefusedError("the startup configuration still differs from the running one after saving")

    def checkpoint(self, name: str) -> bool:
        with self._talking():
            self._run(f"copy running-config flash:{checked_name(name)}", encoding="text")
        return True

    def restore(self, name: str) -> None:
        with self._talking():
            self._run(f"configure replace flash:{checked_name(name)}", encoding="text")

    def release(self, run: str) -> None:
        def of_run(name: str) -> bool:
            return name.startswith(run) and bool(OUR_NAME.fullmatch(name))

        checked_name(run)
        with self._talking():
            shown = self._run(_SESSIONS)[0]
            files = self._run("dir flash:", encoding="text")[0]["output"].split()
            finished = [name for name in shown["sessions"] if name not in _pending(shown)]
            commands = [f"delete flash:{name}" for name in filter(of_run, files)]
            commands += [f"no configure session {name}" for name in filter(of_run, finished)]
            if commands:
                self._run(*commands, encoding="text")

    def close(self) -> None:
        self._connection.close()


CONNECT: Connect = EosDriver
