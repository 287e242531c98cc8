"""What one cell says. Every reader raises BadValueError with the cause."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import NamedTuple, get_args

from dlnet_cfg.intent import values
from dlnet_cfg.source import quantities
from dlnet_cfg.source.mistakes import BadValueError

NO_PEER = "(unknown)"  # in place of the Z end
UNCALCULATED = "=FORMULA()"  # stands for a formula whose result was not saved
STRUCK = "~~"  # before the text of a cell that is struck through, as in Markdown
PLANNED = "planned"

_name: Callable[[str], str] = get_args(values.Name)[1].parse
_port_names: Callable[[str], str] = get_args(values.PortNames)[1].parse

_BLANKS = {"-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", "n/a"}
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))
_KEPT_AS_TEXT = re.compile(r"""^'|^="(.*)"$""")
_LABEL = re.compile(r"(?<=\S) \([^()]*\)$")  # NetBox adds a port's label or a device's asset tag
_BOTH = re.compile(r"([\w.-]++)(?: ?[:|>] ?| ?/ ?(?=[A-Za-z])| - | (?=[A-Za-z]))(.+)")
_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = re.compile(
    rf"\d\d?[-./ ]+{_MONTH}.*|{_MONTH}[-. ]+\d\d(?:\d\d)?|\d{{4}}[-/]\d\d?[-/]\d\d?(?:[ T].*)?"
    r"|\d\d?[-/.]\d\d?[-/.]\d{4}(?: .*)?|\d\d?:\d\d:\d\d.*",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"([0-9.,]+(?:[ '][0-9]{3}[0-9.,]*)*)(?:[eE]([+-]?[0-9]{1,2}))? ?(.*)")
# Thousands marks that cannot be decimal marks: 1,200.5 and 1.200,5 and 1 200.
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?P<mark>[., '])[0-9]{3}(?:(?P=mark)[0-9]{3})*(?:(?!(?P=mark))[.,][0-9]+)?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
# Units that NetBox has and an intent does not, in metres.
_OTHER_LENGTHS = {"in": 0.0254, "inch": 0.0254, "inches": 0.0254, "mi": 1609.344, "miles": 1609.344}
_SPELT_OUT = {"centimeters": "cm", "centimetres": "cm", "kilometers": "km", "kilometres": "km", "'": "ft"}
_NETWORKS = ("compute", "storage", "management")

_IN_SERVICE = re.compile(
    r"connected|active|installed|in (?:service|use)|up|ok|done|live|completed?|tested|verified|patched|cabled|yes|true"
)
_NOT_YET = re.compile(r"planned|pending|proposed|ordered|to ?do")
_OUT_OF_SERVICE = re.compile(r"decom\w*|removed|retired|cancell?ed|disconnected|not connected|spare|unused|reserved")
_OTHER_KIND = re.compile(r"(power(?!ed)|console|usb)")
_OTHER_PORT = re.compile(r"(?P<console>console|con ?\d+$)|power|psu|pwr|outlet", re.IGNORECASE)


class Details(NamedTuple):
    """What a row says of its cable; None where it says nothing."""

    speed: int | None = None  # bits a second
    length: float | None = None  # metres
    network: str | None = None


class LeftOutError(Exception):
    """The row is a cable, but not a link of the fabric. The message is the kind of cable."""


def clean(cell: str) -> str:
    """Without what people cannot see, or add to keep a spreadsheet from converting it."""
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_INVISIBLE)
    text = _KEPT_AS_TEXT.sub(r"\1", " ".join(text.split()))
    return "" if text.lower() in _BLANKS else text


def _value(cell: str) -> str:
    text = clean(cell)
    if text.startswith("="):
        fix = "Open the file in a spreadsheet and save it, or type the value."
        raise BadValueError(text, "is a formula with no saved result", fix)
    if text.startswith(STRUCK):
        fix = "Delete the row if the cable is gone; otherwise clear the formatting."
        raise BadValueError(text, "is struck through", fix)
    if text.startswith("#"):
        raise BadValueError(text, "is a spreadsheet's error, not a value", "Mend the formula, or type the value.")
    return text


def _needed(cell: str, what: str) -> str:
    text = _LABEL.sub("", _value(cell))
    if not text:
        fix = f"Fill it in on every row. For a port with no known peer, write {NO_PEER} as the Z device."
        raise BadValueError(text, f"stands where the {what} is needed", fix)
    if _DATE.fullmatch(text):
        fix = f"Format the column as text, and type the {what} again: the date does not tell what it was."
        raise BadValueError(text, f"is a date or a time, which a spreadsheet has made of the {what}", fix)
    return text


def device(cell: str) -> str:
    return _name(_needed(cell, "device"))


def port(cell: str) -> str:
    if other := _OTHER_PORT.match(clean(cell)):
        raise LeftOutError("console" if other["console"] else "power")
    text = re.sub(r"(?<=[A-Za-z]) (?=[0-9])", "", _needed(cell, "port"))
    if re.search(r"[\[,;]", text):
        raise BadValueError(text, "names several ports", "Give each link a row, each lane of a breakout too.")
    return _port_names(text)


def device_and_port(cell: str) -> tuple[str, str]:
    """The two parts of a whole end, each still to be read."""
    match = _BOTH.fullmatch(cell) if cell.isascii() and " " not in cell else None
    match = match or _BOTH.fullmatch(_needed(cell, "device and port"))
    if not match:
        fix = "Write it like leaf1:Ethernet1/1, or add a column for the other part. In NetBox, show Device A and B."
        raise BadValueError(cell, "is not DEVICE:PORT", fix)
    return match[1], match[2]


def _amount(text: str, unit: str, delimiter: str, example: str) -> tuple[str, str]:
    """The number with a decimal point, and the cell's own unit or else the given one."""
    match = _AMOUNT.fullmatch(text)
    if not match:
        return text, ""
    number, exponent, own_unit = match.groups()
    grouped = None if exponent else _GROUPED.fullmatch(number)
    # Sheets are saved with semicolons where a point groups thousands.
    if grouped and (grouped[1] == "," or delimiter == ";"):
        fix = "Write it without a thousands mark, or with more or fewer than three decimals."
        raise BadValueError(text, f"is ambiguous: `{grouped[1]}` may mark decimals or thousands", fix)
    if not own_unit and not unit:
        raise BadValueError(text, "has no unit", f"Put the unit in the cell or in the heading, like {example}.")
    if not _GROUPED.fullmatch(number) and (thousands := _THOUSANDS.fullmatch(number)):
        number = number.replace(thousands["mark"], "")
    try:
        return f"{Decimal(number.replace(',', '.')).scaleb(int(exponent or 0)):f}", own_unit or unit
    except InvalidOperation:
        raise BadValueError(text, "is not a number with a unit", f"Write it like {example}.") from None


def speed(cell: str, unit: str, delimiter: str) -> int | None:
    text = re.sub(r"(?i)base-?\w+$", "", _value(cell))
    if not text:
        return None
    rate = quantities.parse_rate("".join(_amount(text, unit, delimiter, "400G or `Speed (Gbps)`")))
    if not rate:
        raise BadValueError(text, "is zero", "Give a speed above zero, or leave the cell empty.")
    return rate


def length(cell: str, unit: str, delimiter: str) -> float | None:
    if not (text := _value(cell)):
        return None
    number, unit = _amount(text, unit, delimiter, "3m or `Length (m)`")
    if scale := _OTHER_LENGTHS.get(unit.lower()):
        return round(quantities.parse_length(f"{number}m") * scale, 6)
    return quantities.parse_length(number + _SPELT_OUT.get(unit.lower(), unit))


def network(cell: str) -> str | None:
    if not (text := _value(cell)):
        return None
    usual = text.lower().rstrip(".")
    return usual if usual in _NETWORKS else _name(text)


def check_status(cell: str, planned: bool) -> None:
    text = _value(cell).lower()
    if _NOT_YET.fullmatch(text):
        if not planned:
            raise LeftOutError(PLANNED)
    elif _OUT_OF_SERVICE.fullmatch(text):
        raise LeftOutError(text)
    elif text and not _IN_SERVICE.fullmatch(text):
        fix = "Write connected, planned or decommissioned, or rename the column if it is about something else."
        raise BadValueError(clean(cell), "is a status that does not tell whether the cable is in service", fix)


def check_type(cell: str) -> None:
    text = cell.lower()
    if other := _OTHER_KIND.search(text):
        raise LeftOutError(other[1])
    if re.search(r"(?:front|rear) ?port", text):
        fix = "List the link once, between the devices at the two ends of its path."
        raise BadValueError(cell, "is a patch panel's port, and paths through panels are not followed", fix)
