"""Clients of the API that can tell which server answered."""

import contextlib
import http.client
import json
import ssl
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from .control_plane import AUTHORITY, TOKEN
from .process import Failure, expect, wait_for

# Longer than any recovery that the test accepts, so a client's own timeout cannot pass for the proxy's doing.
PATIENCE = 90


class Connection:
    """One TLS connection, which is never opened again."""

    def __init__(self, endpoint: str) -> None:
        context = ssl.create_default_context(cafile=AUTHORITY)
        self._http = http.client.HTTPSConnection(endpoint, context=context, timeout=PATIENCE)
        self._http.connect()
        self._http.auto_open = 0

    def server(self) -> str:
        """Makes a request, and returns the `ADDRESS:PORT` of the server that answered it."""
        try:
            self._http.request("GET", "/api", headers={"Authorization": f"Bearer {TOKEN}"})
            response = self._http.getresponse()
            body = response.read()
        except http.client.HTTPException as error:
            raise Failure(repr(error)) from None
        expect(response.status == 200, f"status {response.status}: {body!r}")
        return str(json.loads(body)["serverAddressByClientCIDRs"][0]["serverAddress"])

    def close(self) -> None:
        self._http.close()


def server_behind(endpoint: str) -> str:
    """The server that a new connection reaches."""
    with contextlib.closing(Connection(endpoint)) as connection:
        return connection.server()


def connect_to(server: str, endpoint: str) -> Connection:
    """A connection through `endpoint` that leads to `server`."""

    def attempt() -> Connection | None:
        connection = Connection(endpoint)
        if connection.server() == server:
            return connection
        connection.close()
        return None

    return wait_for(f"{endpoint} to lead to {server}", attempt)


@dataclass
class Answer:
    server: str
    asked: float
    answered: float


@dataclass
class Tally:
    answers: list[Answer] = field(default_factory=list)
    # By the time at which they ended.
    failures: dict[float, str] = field(default_factory=dict)

    def wait_for_answers(self, count: int) -> None:
        """Waits until `count` more requests have been answered."""
        goal = len(self.answers) + count
        wait_for(f"{count} more answers", lambda: len(self.answers) >= goal)


@contextlib.contextmanager
def request_loop(endpoint: str) -> Iterator[Tally]:
    """Makes one request after another, each on a new connection and with no retry."""
    tally, stop = Tally(), threading.Event()

    def loop() -> None:
        while not stop.wait(0.02):
            asked = time.monotonic()
            try:
                tally.answers.append(Answer(server_behind(endpoint), asked, time.monotonic()))
            except (Failure, OSError) as error:
                tally.failures[time.monotonic()] = repr(error)

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    try:
        yield tally
    finally:
        stop.set()
        thread.join()
