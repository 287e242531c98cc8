"""Requests to the NVUE REST API."""

import base64
import json
from http import HTTPStatus
from http.client import HTTPException
from urllib.parse import quote, urlencode

from dlnet_cfg.platforms.cumulus.tree import Tree, value
from dlnet_cfg.source.mistakes import printable
from dlnet_cfg.transport import https
from dlnet_cfg.transport.errors import RefusedError, UnreachableError
from dlnet_cfg.transport.login import Login

_PORT = 8765
_MOST_QUOTED = 300


def quoted(text: str) -> str:
    """What the switch said, fit for a report."""
    return printable(" ".join(text.split()))[:_MOST_QUOTED]


class Rest:
    """Raises RefusedError and UnreachableError."""

    def __init__(self, login: Login) -> None:
        if (password := login.password()) is None:
            raise UnreachableError("NVUE needs a password: give password_env or password_file in the access file")
        self._login = login
        self._connection = https.connection(login, _PORT)
        token = base64.b64encode(f"{login.user}:{password}".encode()).decode()
        self._headers = {"Authorization": f"Basic {token}", "Content-Type": "application/json"}

    def request(self, method: str, *path: str, body: Tree | None = None, **query: str | list[str]) -> Tree:
        url = "/nvue_v1/" + "/".join(quote(word, safe="") for word in path)
        url += f"?{urlencode(query, doseq=True)}" if query else ""
        status, content = self._exchange(method, url, None if body is None else json.dumps(body))
        address = self._login.address
        if status == HTTPStatus.UNAUTHORIZED:
            raise UnreachableError(f"{address} did not accept the login of {self._login.user}")
        try:
            answer = json.loads(content or "{}")
        except (ValueError, RecursionError):
            answer = None
        if HTTPStatus.BAD_REQUEST <= status < HTTPStatus.INTERNAL_SERVER_ERROR:
            raise RefusedError(f"NVUE refused {method} {url}: {quoted(value(answer, 'detail') or f'HTTP {status}')}")
        # A gateway's error says nothing of what became of the request.
        if status >= HTTPStatus.MULTIPLE_CHOICES or not isinstance(answer, dict):
            raise UnreachableError(f"the answer from {address} is not NVUE's (HTTP {status}); is `system api` enabled?")
        return answer

    def _exchange(self, method: str, url: str, body: str | None) -> tuple[int, bytes]:
        try:
            self._connection.request(method, url, body, self._headers)
            response = self._connection.getresponse()
            return response.status, response.read()
        except UnreachableError:
            self.close()
            raise
        except (OSError, HTTPException) as error:
            self.close()
            if isinstance(error, TimeoutError):
                raise UnreachableError(
                    f"{self._login.address} did not answer within {self._login.timeout:g} s"
                ) from None
            cause = getattr(error, "strerror", None) or "the answer is missing or cut short"
            raise UnreachableError(f"the connection to {self._login.address} was lost: {cause}") from None

    def close(self) -> None:
        """The next request connects again."""
        self._connection.close()
