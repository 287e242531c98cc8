"""One NETCONF session's requests, and their replies."""

from __future__ import annotations

from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.sax.saxutils import quoteattr

from dlnet_cfg.lab.device import Device
from dlnet_cfg.lab.junos import printer
from dlnet_cfg.lab.junos.errors import CommandError, Problem, syntax_error
from dlnet_cfg.lab.junos.inherit import effective
from dlnet_cfg.lab.junos.loader import split
from dlnet_cfg.lab.junos.markup import element, leaf, rpc_error
from dlnet_cfg.lab.junos.shell import show
from dlnet_cfg.lab.junos.status import Status
from dlnet_cfg.lab.junos.store import DEFAULT_MINUTES, Session, Store
from dlnet_cfg.lab.junos.tree import Node

_NAMESPACE = 'xmlns="urn:ietf:params:xml:ns:netconf:base:1.0"'
_CAPABILITIES = (
    "urn:ietf:params:netconf:base:1.0",
    "urn:ietf:params:netconf:capability:candidate:1.0",
    "urn:ietf:params:netconf:capability:confirmed-commit:1.0",
    "http://xml.juniper.net/netconf/junos/1.0",
)
_OK = "<ok/>\n"
_COMMANDS = {
    "show version": "get-software-information",
    "show system uptime": "get-system-uptime-information",
    "show system commit": "get-commit-information",
    "show interfaces diagnostics optics": "get-interface-optics-diagnostics-information",
    "show lldp neighbors": "get-lldp-neighbors-information",
}


class Conversation:
    def __init__(self, device: Device, store: Store, status: Status, session: Session) -> None:
        self.closed = False
        self._device = device
        self._store = store
        self._status = status
        self._session = session

    def hello(self) -> str:
        capabilities = element("capabilities", *(leaf("capability", each) for each in _CAPABILITIES))
        return element("hello", capabilities, leaf("session-id", self._session.number), attributes=_NAMESPACE)

    def answer(self, message: bytes) -> str | None:
        """None for the client's hello."""
        attributes = f'{_NAMESPACE} xmlns:junos="http://xml.juniper.net/junos/{self._store.hardware.release}/junos"'
        try:
            request = _parse(message)
            if request.tag == "hello":
                return None
            attributes += f" message-id={quoteattr(request.get('message-id', ''))}"
            if request.tag != "rpc" or len(request) != 1:
                raise syntax_error(request.tag)
            body = self._call(request[0])
        except CommandError as error:
            body = "".join(map(rpc_error, error.problems))
        return element("rpc-reply", body, attributes=attributes)

    def _call(self, call: Element) -> str:
        arguments = {child.tag: (child.text or "").strip() for child in call}
        match call.tag:
            case "get-configuration":
                return self._get(call)
            case "load-configuration":
                return self._load(call)
            case "commit-configuration":
                return self._commit(arguments)
            case "get-rollback-information":
                return self._earlier(arguments)
            case "command":
                return self._command(call)
            case "lock-configuration" | "lock":
                self._store.lock(self._session)
            case "unlock-configuration" | "unlock":
                self._store.unlock(self._session)
            case "discard-changes":
                self._store.rollback(self._session, "0")
            case "close-session":
                self._store.leave(self._session)
                self.closed = True
            case name if name in self._status.rpcs:
                _require_format(call.get("format", "xml"), "xml")
                return self._status.rpcs[name](arguments)
            case name:
                raise syntax_error(name)
        return _OK

    def _get(self, call: Element) -> str:
        store = self._store
        committed = call.get("database") == "committed"
        config = store.running.config if committed else store.candidate
        if call.get("compare"):
            return _output(printer.compare(store.earlier(call.get("rollback", "0")).config, config))
        if call.get("inherit"):
            config = effective(config, store.hardware.cabled)
        if (wanted := call.find("configuration")) is not None:
            config = _filtered(config, wanted)
        if _require_format(call.get("format", "xml"), "text", "set") == "set":
            return leaf("configuration-set", "\n" + printer.set_form(config))
        last = store.running
        header = f"Last commit: {last.date} by {last.session.user}" if committed else f"Last changed: {last.date}"
        return leaf("configuration-text", f"\n## {header}\n{printer.curly(config)}")

    def _earlier(self, arguments: dict[str, str]) -> str:
        commit = self._store.earlier(arguments.get("rollback", ""))
        if "compare" in arguments:
            text = printer.compare(self._store.earlier(arguments["compare"]).config, commit.config)
        else:
            _require_format(arguments.get("format", "xml"), "text")
            text = commit.text
        return element("rollback-information", _OK, _output(text))

    def _load(self, call: Element) -> str:
        if (number := call.get("rollback")) is not None:
            self._store.rollback(self._session, number)
            return element("load-configuration-results", _OK)
        action = call.get("action", "merge")
        if action not in ("set", "merge", "replace", "override", "update"):
            raise syntax_error(action)
        text = call.findtext("configuration-set" if action == "set" else "configuration-text")
        if text is None:
            raise CommandError(Problem("the lab loads only configuration-set and configuration-text"))
        loader = self._store.loader(self._session, override=action in ("override", "update"))
        if action == "set":
            loader.load_set(text)
        else:
            loader.load_curly(text, replacing=action == "replace")
        errors = sum(problem.severity == "error" for problem in loader.problems)
        outcome = leaf("load-error-count", errors) if errors else _OK
        return element("load-configuration-results", *map(rpc_error, loader.problems), outcome)

    def _commit(self, arguments: dict[str, str]) -> str:
        if unknown := set(arguments) - {"check", "log", "confirmed", "confirm-timeout", "synchronize", "full"}:
            raise syntax_error(min(unknown))
        checking = "check" in arguments
        if not checking or self._store.timer:
            self._device.writes += 1
        if checking:
            self._store.check(self._session)
        else:
            minutes = arguments.get("confirm-timeout", str(DEFAULT_MINUTES)) if "confirmed" in arguments else None
            self._store.commit(self._session, arguments.get("log", ""), minutes, self._device.verdict())
        success = "<commit-check-success/>" if checking else "<commit-success/>"
        return element("commit-results", element("routing-engine", leaf("name", "re0"), success)) + _OK

    def _command(self, call: Element) -> str:
        words = split(call.text or "")
        if words[:2] == ["show", "configuration"]:
            return _output(show(self._store, words))
        if _require_format(call.get("format", "xml"), "text", "xml") == "text":
            return leaf("output", "\n" + show(self._store, words))
        command = " ".join(words).removesuffix(" invoke-on all-routing-engines")
        if command in _COMMANDS:
            return self._status.rpcs[_COMMANDS[command]]({})
        if words[:2] != ["show", "interfaces"]:
            raise syntax_error(command)
        flags = ("queue", "extensive", "terse")
        arguments = {word if word in flags else "interface-name": word for word in words[2:]}
        name = "get-interface-queue-information" if "queue" in arguments else "get-interface-information"
        return self._status.rpcs[name](arguments)


def _parse(message: bytes) -> Element:
    """With the namespaces taken off. NETCONF allows no document type, and so no entities."""
    text = message.decode(errors="replace").strip()
    if "<!DOCTYPE" in text:
        raise syntax_error("DOCTYPE")
    try:
        root = fromstring(text)
    except ParseError as error:
        raise syntax_error(str(error)) from None
    for each in root.iter():
        each.tag = each.tag.rpartition("}")[2]
    return root


def _require_format(asked: str, *served: str) -> str:
    if asked not in served:
        raise CommandError(Problem(f"the lab serves this only as {' or '.join(served)}", asked))
    return asked


def _output(text: str) -> str:
    return element("configuration-information", leaf("configuration-output", "\n" + text))


def _filtered(node: Node, wanted: Element) -> Node:
    """A filter names hierarchies; it cannot pick single entries of a list."""
    if len(wanted) == 0:
        return node
    if (key := wanted.find("*/name")) is not None:
        raise CommandError(Problem("the lab filters only by hierarchy", key.text or ""))
    children = {each.tag: _filtered(node.at(each.tag), each) for each in wanted if node.has(each.tag)}
    return Node(children, node.inactive)
