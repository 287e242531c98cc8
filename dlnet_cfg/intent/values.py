"""The intent's own scalar types. Names reach configs, scripts and file names, so their characters are restricted."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import Enum
from fractions import Fraction
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, core_schema

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.names import LONGEST_NAME, longest
from dlnet_cfg.fabric.values import Threshold
from dlnet_cfg.intent.ranges import RANGE, split_end
from dlnet_cfg.intent.rule_names import RULE_NAMES, UNWAIVABLE
from dlnet_cfg.source import quantities
from dlnet_cfg.source.mistakes import BadValueError, suggestion
from dlnet_cfg.source.scalars import TRUTH, OneOrMany, Scalar, choice, measure, parse_whole, quantity, whole

T = TypeVar("T")


_CODE_POINTS = (
    {"default": 0, "be": 0, "ef": 46}
    | {f"cs{rank}": 8 * rank for rank in range(8)}
    | {f"af{rank}{drop}": 8 * rank + 2 * drop for rank in range(1, 5) for drop in range(1, 4)}
)
# A shell or the dynamic loader runs what these name, and our own scripts read DLNET_*.
_ACTIVE_VARIABLE = re.compile(r"BASH\w*|ENV|IFS|PATH|PROMPT_COMMAND|PS[0-4]|SHELLOPTS|LD_PRELOAD|LD_AUDIT|DLNET_\w*")


class Keep(Enum):
    KEEP = "keep"


KEEP = Keep.KEEP


@dataclass(frozen=True, eq=False)
class Words:
    """Annotates a union: one of these words stands for its value, and anything else is of the remaining type."""

    words: Mapping[str, Keep | bool]

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        (kind,) = (member for member in get_args(source) if member not in (Keep, bool))
        return core_schema.no_info_wrap_validator_function(self._validate, handler.generate_schema(kind))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        flags = [flag for flag in (True, False) if flag in self.words.values()]
        return {"anyOf": [handler(schema), {"enum": [*self.words, *flags]}]}

    def _validate(self, value: object, validate: core_schema.ValidatorFunctionWrapHandler) -> Any:
        if not isinstance(value, str):
            return validate(value)
        if value.lower() in self.words:
            return self.words[value.lower()]
        if len(self.words) > 1:
            raise BadValueError(value, "is not valid here", "Write `on`, `off`, `keep`, or a mapping of settings.")
        return validate(value)


Keepable = Annotated[T | Keep, Words({"keep": KEEP})]
Switchable = Annotated[T | Keep | bool, Words({"keep": KEEP, **TRUTH})]


def _moderation(text: str) -> int | str:
    if text.lower() == "adaptive":
        return "adaptive"
    if text[:1].isalpha():
        raise BadValueError(text, "is not valid here", "Write a time like 8us, 0us for none, or `adaptive`.")
    return quantities.parse_duration(text)


def _one_of(numbers: tuple[int, ...]) -> Scalar:
    word = choice(map(str, numbers))
    return Scalar(lambda text: int(word.parse(text)), {"enum": list(numbers)})


Moderation = Annotated[int | str, quantity(_moderation, "8us", "adaptive")]  # nanoseconds
ArpIgnore = Annotated[int, _one_of(keys.ARP[keys.ARP_IGNORE])]


def _name(kind: str, marks: str, *, ranges: bool = False, letters: str = "A-Za-z0-9") -> Scalar:
    shape = re.compile(rf"[{letters}{'*' if '*' in marks else ''}][{letters}{re.escape(marks)}]*")
    listed = " ".join(mark.replace(" ", "space") for mark in marks)
    fix = f"Start with a letter or digit, and use up to {LONGEST_NAME} letters, digits and these marks: {listed}"

    def parse(text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        sample, length = (RANGE.sub("0", text), longest(text)) if ranges and "[" in text else (text, len(text))
        if ranges and ("[" in sample or "]" in sample):
            raise BadValueError(text, "has brackets that do not pair up", "Write a range like [1-4].")
        if not shape.fullmatch(sample) or ".." in sample or max(len(sample), length) > LONGEST_NAME:
            raise BadValueError(text, f"is not a valid {kind}", fix)
        return text

    return Scalar(parse, {"type": ["string", "number"]})


_DEVICES = _name("device name", "._-", ranges=True)
_PORTS = _name("port name", "._-/:", ranges=True)

Name = Annotated[str, _name("name", "._-")]
Title = Annotated[str, _name("name", "._-+,:() ", letters=r"\w")]  # in any script
DeviceNames = Annotated[str, _DEVICES]
PortNames = Annotated[str, _PORTS]
InterfaceName = Annotated[str, _name("interface name", "._-")]
InterfaceNames = Annotated[str, _name("interface name", "._-", ranges=True)]
LogicalPort = Annotated[str, _name("interface name", "._-/")]
DevicePattern = Annotated[str, _name("device name or pattern", "._-*", ranges=True)]
PortPattern = Annotated[str, _name("port name or pattern", "._-/:*", ranges=True)]


def _end(text: str) -> tuple[str, str]:
    devices, ports = (part.strip() for part in split_end(text))
    if not devices or not ports:
        raise BadValueError(text, "is not DEVICE:PORT", "Write the device, a colon and the port, like gpu1:eth0.")
    return _DEVICES.parse(devices), _PORTS.parse(ports)


def _name_template(text: str) -> str:
    sample = re.sub(r"\{pod\}|\{(n|plane|group|rail)(:0[1-9])?\}", "0", text)
    if set(sample) & set("{}[]"):
        fix = "Write it like leaf{n:02}. The fields are {n}, {pod}, {plane}, {group} and {rail}."
        raise BadValueError(text, "is not a template for names", fix)
    _DEVICES.parse(sample)
    return text


def _dscps(text: str) -> range:
    if text.lower() in _CODE_POINTS:
        return range(_CODE_POINTS[text.lower()], _CODE_POINTS[text.lower()] + 1)
    if not text[:1].isdigit():
        raise BadValueError(text, "is not a DSCP", suggestion(text, _CODE_POINTS) or "Write it like 26, af31 or 24-31.")
    if "," in text:
        raise BadValueError(text, "is not one DSCP or range", "Put several in brackets, like [26, 24-31].")
    if re.fullmatch("[01]{6}", text) and int(text) > 1:
        raise BadValueError(text, "looks like a DSCP in binary", f"Write it in decimal: {int(text, 2)}.")
    first, dash, last = text.partition("-")
    low, high = (parse_whole(end) for end in (first, last if dash else first))
    if not dash and 63 < low <= 255:
        fix = f"That looks like a traffic-class byte, which is DSCP * 4 plus the ECN bits: write {low >> 2}."
        raise BadValueError(text, "is above 63, the highest DSCP", fix)
    if not low <= high <= 63:
        raise BadValueError(text, "is not a DSCP or a rising range of them", "DSCPs run from 0 to 63.")
    return range(low, high + 1)


def _outer_dscp(text: str) -> int | str:
    if text.lower() == "copy":
        return "copy"
    if len(dscps := _dscps(text)) > 1:
        raise BadValueError(text, "is more than one DSCP", "Give one DSCP, or `copy`.")
    return dscps[0]


def _each_once(runs: tuple[range, ...]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(dscp for run in runs for dscp in run))


def _variable(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,127}", text):
        raise BadValueError(text, "is not a variable's name", "Use letters, digits and _, and no digit first.")
    if _ACTIVE_VARIABLE.fullmatch(text):
        raise BadValueError(text, "decides what code a host runs, and an intent holds no code", "Set it elsewhere.")
    return text


def _line(text: str) -> str:
    if not text.isprintable():
        raise BadValueError(text, "holds a line break or a control character", "Write it as one line of plain text.")
    return text


def _reason(text: str) -> str:
    if not text.strip():
        raise BadValueError(text, "is no reason", "Say why the finding is accepted.")
    return _line(" ".join(text.split()))


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadValueError(text, "is not a date", "Write the year, month and day, like 2027-03-01.") from None


def _rule(text: str) -> str:
    if text in UNWAIVABLE:
        raise BadValueError(text, "cannot be waived", "Change the setting, or write `keep` for it.")
    if text not in RULE_NAMES:
        raise BadValueError(text, "is not a rule", suggestion(text, RULE_NAMES) or "Copy the name from the finding.")
    return text


def _nic(text: str) -> str:
    return str(choice(platforms.NICS).parse(text))


def _above_zero(value: T) -> T:
    if not value:
        raise BadValueError(value, "is zero", "Give a value above zero, or leave it out.")
    return value


def _not_empty(value: object) -> object:
    if value is None or value == []:
        raise BadValueError(value, "names nothing", "Give one or more values, or remove the key to mean any.")
    return value


POSITIVE = AfterValidator(_above_zero)
AnyOf = Annotated[OneOrMany[T] | None, BeforeValidator(_not_empty)]  # None when omitted

End = Annotated[tuple[str, str], Scalar(_end, {"type": "string", "pattern": ".:.", "examples": ["gpu[1-4]:eth0"]})]
NameTemplate = Annotated[str, Scalar(_name_template, {"type": "string", "examples": ["leaf{n:02}"]})]
OuterDscp = Annotated[Any, quantity(_outer_dscp, "copy", "26", "af31")]
_DSCPS = [whole(0, 63).schema, {"enum": list(_CODE_POINTS)}, {"type": "string", "pattern": r"^\w+\s*-\s*\w+$"}]
Dscps = Annotated[OneOrMany[Annotated[range, Scalar(_dscps, {"anyOf": _DSCPS})]], AfterValidator(_each_once)]
Priority = Annotated[int, whole(0, 7)]
Depth = Annotated[Threshold, measure(quantities.parse_depth, "256KiB", "2000 cells", "55%")]
Factor = Annotated[Fraction, quantity(quantities.parse_fraction, "1/256")]
Ratio = Annotated[float, quantity(quantities.parse_ratio, "2", "2:1"), POSITIVE]
Variable = Annotated[str, Scalar(_variable, {"type": "string"})]
Line = Annotated[str, Scalar(_line, {"type": ["string", "number", "boolean"]})]
Reason = Annotated[str, Scalar(_reason, {"type": ["string", "number"]})]
Day = Annotated[date, Scalar(_day, {"type": "string", "format": "date"})]
RuleName = Annotated[str, Scalar(_rule, {"enum": list(RULE_NAMES)})]
SwitchPlatform = Annotated[str, choice(platforms.SWITCHES)]
Nic = Annotated[str, Scalar(_nic, lambda: {"enum": list(platforms.NICS)})]
