"""Requests to `glass serve`. Each has a connection of its own, so that closing it cancels it."""

from __future__ import annotations

import http.client
import io
import json
import os
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from ._errors import BackendFailedError, DeniedError, InvalidInputError, TimedOutError, from_report

__tracebackhide__ = True

_DEFAULT_URL = "http://127.0.0.1:7878"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")

Envelope = dict[str, Any]


class Server:
    """An address and its token. It follows no redirect and uses no proxy."""

    def __init__(self, url: str | None, token: str | None, timeout: float) -> None:
        self.url = (url or os.environ.get("GLASS_URL") or _DEFAULT_URL).rstrip("/")
        try:
            parts = urlsplit(self.url)
            host, self._port = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host or parts.scheme not in ("http", "https") or not _is_plain(self.url, "@?#"):
            raise InvalidInputError(f"the server's URL must look like {_DEFAULT_URL}")
        self._host, self._prefix, self._timeout = host, parts.path, timeout
        self._tls = ssl.create_default_context() if parts.scheme == "https" else None
        self._token = _find_token(token, host)

    def request(self, method: str, path: str, body: str | None = None) -> Any:
        """The reply's `data`. A failure is raised."""
        envelope = self.exchange(method, path, body)
        if not envelope["success"]:
            raise from_report(envelope["data"])
        return envelope["data"]

    def exchange(self, method: str, path: str, body: str | None = None) -> Envelope:
        """The whole reply, however long it takes, for as long as the server shows life."""
        with self._translated(), closing(self._connection()) as connection:
            reply = self._send(connection, method, path, body)
            return self._parse(reply.status, reply.read())

    def hold(self, path: str) -> Callable[[], None]:
        """Makes a request whose reply never ends, and gives the way to hang up."""
        connection = self._connection()
        try:
            with self._translated():
                reply = self._send(connection, "POST", path, None)
                envelope = self._parse(reply.status, reply.readline())
            if not envelope["success"]:
                raise from_report(envelope["data"])
        except BaseException:
            connection.close()
            raise
        return connection.close

    def _connection(self) -> http.client.HTTPConnection:
        host, port, timeout = self._host, self._port, self._timeout
        if self._tls:
            return http.client.HTTPSConnection(
                host, port or 443, timeout=timeout, context=self._tls
            )
        return http.client.HTTPConnection(host, port or 80, timeout=timeout)

    def _send(
        self, connection: http.client.HTTPConnection, method: str, path: str, body: str | None
    ) -> http.client.HTTPResponse:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        connection.connect()
        # A server that refuses a body hangs up on it, and its reply says why.
        with suppress(BrokenPipeError, ConnectionResetError):
            connection.request(method, self._prefix + path, body and body.encode(), headers)
        reader = _RetryingReader(connection.sock, self._check_alive)
        reply = http.client.HTTPResponse(cast(socket.socket, reader), method=method)
        reply.begin()
        return reply

    def _check_alive(self) -> None:
        with closing(self._connection()) as connection:
            connection.request("GET", f"{self._prefix}/health")
            connection.getresponse().close()

    def _parse(self, status: int, body: bytes) -> Envelope:
        with suppress(ValueError):
            envelope = json.loads(body)
            if isinstance(envelope, dict) and envelope.keys() >= {"success", "data", "code"}:
                return envelope
        raise BackendFailedError(f"{self.url} answered with status {status}, and not as glass does")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            message = f"{self.url} has not answered for {self._timeout:g}s"
            raise TimedOutError(message) from None
        except (OSError, UnicodeError, http.client.HTTPException) as cause:
            message = f"no answer from {self.url}: {cause}; is `glass serve` running there?"
            raise BackendFailedError(message) from None


class _RetryingReader(io.RawIOBase):
    """Reads from a socket, and at each timeout goes on unless `check` raises."""

    def __init__(self, source: socket.socket, check: Callable[[], None]) -> None:
        self._source, self._check = source, check

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            try:
                return self._source.recv_into(buffer)
            except TimeoutError:
                self._check()


def _is_plain(text: str, forbidden: str = "") -> bool:
    return all("!" <= character <= "~" and character not in forbidden for character in text)


def _find_token(given: str | None, host: str) -> str:
    token = given or os.environ.get("GLASS_TOKEN")
    # The file's token is this machine's own, and goes to no other.
    if not token and host in _THIS_MACHINE:
        with suppress(OSError, RuntimeError, ValueError):
            token = (Path.home() / ".local/state/glass/token").read_text()
    if not token:
        raise DeniedError("there is no token; give the server's as token, or in GLASS_TOKEN")
    if not _is_plain(token.strip()):
        raise InvalidInputError("a token has only printable ASCII characters, and no spaces")
    return token.strip()
