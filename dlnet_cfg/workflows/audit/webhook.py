"""Telling a receiver what has changed. Its address is a secret, so no message holds any part of it."""

import json
import os
import re
import ssl
import urllib.request
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlsplit

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.transport import pool
from dlnet_cfg.transport.errors import UnreachableError
from dlnet_cfg.workflows.audit.history import Event
from dlnet_cfg.workflows.scope import USAGE

VARIABLE = "DLNET_WEBHOOK"
SECONDS = 10.0
_MOST_LINES = 20
_LONGEST_LINE = 400
# Chat services read <!channel> and <url|label> in a message, and some take a bare @all as a mention.
_AS_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u200b", "`": "'"})


def _line(text: str) -> str:
    return " ".join(text[:_LONGEST_LINE].split()).translate(_AS_TEXT)


def _body(fabric: str, events: Sequence[Event]) -> bytes:
    counts = Counter(event.change for event in events)
    rows = [f"dlnet-cfg audit of {_line(fabric)}: {counts['new']:,} new, {counts['resolved']:,} resolved"]
    rows += (f"{event.change}: `{_line(event.message)}`" for event in events[:_MOST_LINES])
    if len(events) > _MOST_LINES:
        rows.append(f"and {len(events) - _MOST_LINES:,} more")
    listed = [event.model_dump(mode="json") for event in events]
    return json.dumps({"version": 1, "text": "\n".join(rows), "fabric": fabric, "events": listed}).encode()


def _cause(error: object) -> str:
    """A library's own words may quote the address."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return "its certificate is not trusted"
    if isinstance(error, TimeoutError):
        return f"no whole answer within {SECONDS:g} s"
    if isinstance(error, OSError) and not isinstance(error, ssl.SSLError) and error.strerror:
        return error.strerror
    return f"the request failed ({type(error).__name__})"


def _opener() -> urllib.request.OpenerDirector:
    """It has no handler for redirects, which would lead the report somewhere that no one chose."""
    opener = urllib.request.OpenerDirector()
    for handler in (urllib.request.ProxyHandler(), urllib.request.HTTPHandler(), urllib.request.HTTPSHandler()):
        opener.add_handler(handler)
    return opener


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)

    def _post(self, body: bytes) -> None:
        headers = {"Content-Type": "application/json", "User-Agent": "dlnet-cfg"}
        try:
            with _opener().open(urllib.request.Request(self.url, body, headers), timeout=SECONDS) as response:
                status = response.status
        except (OSError, HTTPException, ValueError, AttributeError) as error:
            raise UnreachableError(_cause(error.reason if isinstance(error, URLError) else error)) from None
        if not 200 <= status < 300:
            raise UnreachableError(f"it answered with status {status}")

    def send(self, fabric: str, events: Sequence[Event]) -> str | None:
        """Why it failed, if it did."""
        ((_, failure),) = pool.within({"": SECONDS}, lambda _: self._post(_body(fabric, events)))
        return None if failure is None else str(failure)


def _is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(is_whole and "@" not in parts.netloc and re.fullmatch("[!-~]+", text))


def configured(file: Path | None) -> Webhook | None:
    try:
        url = (file.read_text("utf-8-sig", "replace") if file else os.environ.get(VARIABLE, "")).strip()
    except OSError as error:
        # Not its name: the address itself may have been given in its place.
        raise InputError.of(USAGE, f"cannot read the file that --webhook-file names: {error.strerror}") from None
    if not (file or url):
        return None
    if not _is_address(url):
        message = f"{file or VARIABLE} does not hold a webhook's address"
        raise InputError.of(USAGE, message, fix="Give one http or https URL, with no user name in it.")
    return Webhook(url)
