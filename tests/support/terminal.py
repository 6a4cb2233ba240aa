"""A program on a pseudo-terminal, and the screen that a person would see."""

import fcntl
import os
import pty
import struct
import subprocess
import termios
import threading
from contextlib import suppress

import psutil
import pyte

from tests.support.wait import until


class _Screen(pyte.Screen):
    """pyte knows neither private queries nor xterm's key modifiers."""

    def select_graphic_rendition(self, *attributes, private=False):
        if not private:
            super().select_graphic_rendition(*attributes)

    def report_device_status(self, *arguments, **options):
        pass


class Terminal:
    def __init__(self, command, cwd, env, columns=120, rows=30):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.process = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.output = bytearray()
        self._screen = _Screen(columns, rows)
        self._stream = pyte.ByteStream(self._screen)
        self._drawn = 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with suppress(OSError):
            while data := os.read(self._master, 65536):
                self.output += data

    @property
    def screen(self):
        fresh = bytes(self.output[self._drawn :])
        self._drawn += len(fresh)
        self._stream.feed(fresh)
        return "\n".join(line.rstrip() for line in self._screen.display)

    def press(self, keys):
        """Send keys, and do not wait for their effect."""
        data = keys.encode()
        while data:
            data = data[os.write(self._master, data) :]

    def until(self, condition):
        return until(condition, lambda: self.screen)

    def see(self, text):
        self.until(lambda: text in self.screen)

    def close(self):
        with suppress(psutil.Error):
            parent = psutil.Process(self.process.pid)
            for member in (parent, *parent.children(recursive=True)):
                with suppress(psutil.Error):
                    member.kill()
        self.process.wait()
        self._reader.join(5)
        os.close(self._master)
