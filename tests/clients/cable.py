"""A serial device file that is wired to an emulator, for clients that cannot open a socket."""

import contextlib
import os
import select
import threading
import tty

from clients.module import connect


class Cable:
    """`to_device` and `from_device` may be replaced, to spoil what passes."""

    def __init__(self, port):
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        self.path = os.ttyname(self._far)
        self.to_device = self.from_device = lambda data: data
        self._thread = None
        self.plug(port)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()
        os.close(self._near)
        os.close(self._far)

    def plug(self, port):
        self.unplug()
        self._plugged = True
        self._thread = threading.Thread(target=self._carry, args=[connect(port)])
        self._thread.start()

    def unplug(self):
        self._plugged = False
        if self._thread:
            self._thread.join()

    def _carry(self, line):
        with line, contextlib.suppress(ConnectionError):
            while self._plugged:
                ready = select.select([self._near, line], [], [], 0.05)[0]
                if self._near in ready:
                    line.sendall(self.to_device(os.read(self._near, 4096)))
                if line in ready:
                    if not (data := line.recv(4096)):
                        return
                    os.write(self._near, self.from_device(data))
