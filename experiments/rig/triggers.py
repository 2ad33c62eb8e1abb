"""Event codes for an EEG amplifier, sent as single bytes to a serial port."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from dotlab.errors import InputError
from dotlab.experiments.rig.monitor import TriggerSettings

# Long enough for any port that works. One that has stalled costs a trial, and then ends the session.
_WRITE_LIMIT_S = 0.5


class Port(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


@dataclass(frozen=True)
class Trigger:
    """`time_s` is when the port had taken the byte, on the clock of the flips."""

    event: str
    code: int
    time_s: float


class Triggers:
    """Without a port it does nothing. A failure never raises in the middle of a trial: it waits in `failure`."""

    def __init__(self, settings: TriggerSettings, port: Port | None, now: Callable[[], float]) -> None:
        self.failure: str | None = None
        self._settings, self._port, self._now = settings, port, now
        self._codes: dict[str, int | None] = settings.codes.model_dump()
        self._sent: list[Trigger] = []
        self.pulse_end_s = math.inf

    def send(self, event: str) -> None:
        if (code := self._codes.get(event)) and self._write(code):
            self._sent.append(Trigger(event, code, self._now()))
            self.pulse_end_s = self._sent[-1].time_s + self._settings.pulse_ms / 1000

    def end_pulse_if_due(self) -> None:
        """A box holds a code until it gets another, so a repeated code would be lost without this 0."""
        if self._now() >= self.pulse_end_s:
            self.pulse_end_s = math.inf
            self._write(0)

    def finish_pulse(self, wait: Callable[[float], None]) -> None:
        while self.pulse_end_s < math.inf:
            wait(max(self.pulse_end_s - self._now(), 1e-6))
            self.end_pulse_if_due()

    def take_sent(self) -> list[Trigger]:
        sent, self._sent = self._sent, []
        return sent

    def require_working(self) -> None:
        """Sends a 0, which marks nothing, so that a port unplugged during a break spoils no trial."""
        self._write(0)
        if self.failure:
            raise InputError(
                f"The trigger port {self._settings.port} stopped working ({self.failure}). Every finished trial is "
                "saved. Plug the device in again, then resume the session."
            )

    def _write(self, code: int) -> bool:
        if self._port is None or self.failure:
            return False
        try:
            if self._port.write(bytes([code])) != 1:
                self.failure = "it took no byte"
        except OSError as error:
            self.failure = str(error)
        return not self.failure


@contextmanager
def open_port(settings: TriggerSettings) -> Iterator[Port | None]:
    if settings.port is None:
        yield None
        return
    import serial
    from serial.tools.list_ports import comports

    try:
        port = serial.Serial(settings.port, settings.baud, write_timeout=_WRITE_LIMIT_S, exclusive=True)
    except (OSError, ValueError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else str(error)
        found = ", ".join(sorted(port.device for port in comports())) or "none"
        raise InputError(
            f"The trigger port {settings.port} cannot be opened ({cause}). Plug the device in and close any program "
            f"that uses it, or correct monitor.triggers.port. Ports here: {found}."
        ) from None
    with port:
        try:
            yield port
        finally:
            with suppress(OSError):
                port.write(b"\0")
