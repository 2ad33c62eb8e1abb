"""A serial port that is really a pseudo-terminal, with a listener in place of the amplifier."""

import os
import select
import threading
import time
from contextlib import contextmanager


class Amplifier:
    """`received` holds each byte, with its time of arrival on the monotonic clock."""

    def __init__(self):
        self._ours, self._theirs = os.openpty()
        self.port, self.received, self._plugged = os.ttyname(self._theirs), [], True
        self._listener = threading.Thread(target=self._listen)
        self._listener.start()

    @property
    def codes(self):
        return [code for code, _ in self.received]

    def unplug(self):
        if self._plugged:
            self._plugged = False
            self._listener.join()
            os.close(self._ours)
            os.close(self._theirs)

    def _listen(self):
        while (waiting := select.select([self._ours], [], [], 0.05)[0]) or self._plugged:
            arrived_s = time.monotonic()
            self.received += [(code, arrived_s) for code in os.read(self._ours, 1000)] if waiting else []


@contextmanager
def amplifier():
    device = Amplifier()
    try:
        yield device
    finally:
        device.unplug()
