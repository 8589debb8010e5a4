"""Running programs, and waiting for what they do."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Argument = str | Path

# Far more than any step needs, because the machine may be busy. Only a failing run waits this long.
DEADLINE = 300.0


class Failure(Exception):
    """A check failed, or a program that it needs."""


class CannotRun(Exception):
    """The machine lacks something that cannot be installed."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failure(otherwise)


def run(*command: Argument, stdin: str = "", env: dict[str, str] | None = None, timeout: float = DEADLINE) -> str:
    """Returns the standard output of a command that must succeed."""
    shown = shlex.join(map(str, command))
    try:
        done = subprocess.run(
            command,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"`{shown}` did not end in {timeout:.0f} s") from None
    expect(done.returncode == 0, f"`{shown}` exited with {done.returncode}:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


def start(log: str, *command: Argument) -> subprocess.Popen[bytes]:
    """Starts a server. It ends with the sandbox at the latest."""
    with Path(os.environ["RIG_LOGS"], f"{log}.log").open("ab") as file:
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file)


def wait_for(what: str, attempt: Callable[[], T | None]) -> T:
    """Repeats `attempt` until it returns a true value without failing."""
    end = time.monotonic() + DEADLINE
    while True:
        try:
            if result := attempt():
                return result
            cause = ""
        except (Failure, OSError) as error:
            cause = f": {error}"
        expect(time.monotonic() < end, f"waited {DEADLINE:.0f} s for {what}{cause}")
        time.sleep(0.25)
