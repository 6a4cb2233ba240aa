"""One way to ask in `vimai chat` and in an editor, so that one test serves all three."""

import os
import pty
import signal
import subprocess
import termios
import threading

import psutil
import pytest

from tests.support.wait import until

# `vimai chat` needs no editor: its `program` goes unused.
every_door = pytest.mark.parametrize(
    ("program", "in_editor"),
    [("vim", False), ("vim", True), ("nvim", True)],
    ids=["chat", "vim", "nvim"],
    indirect=["program"],
)


class Door:
    def __init__(self, machine):
        self.machine = machine

    def use(self, endpoint=None, **variables):
        """Replace the user's settings, which count from the next question on."""
        known = {"OPENAI_BASE_URL": endpoint.url, "OPENAI_MODEL": "test-model"} if endpoint else {}
        lines = [f"{name}='{value}'" for name, value in (known | variables).items()]
        self.machine.write(self.machine.config / ".env", "\n".join(lines))

    def ask(self, prompt):
        """All that is shown in return."""
        self.start(prompt)
        return self.finish()

    def shows(self, text):
        until(lambda: text in self.shown, lambda: self.shown)


class ChatDoor(Door):
    """Keys go to a terminal, and both output streams to one pipe."""

    def __init__(self, machine):
        super().__init__(machine)
        self._keys, terminal = pty.openpty()
        modes = termios.tcgetattr(terminal)
        modes[3] &= ~termios.ECHO
        termios.tcsetattr(terminal, termios.TCSANOW, modes)
        self._child = machine.start("chat", stdin=terminal, stderr=subprocess.STDOUT)
        os.close(terminal)
        self.process = psutil.Process(self._child.pid)
        self._output = bytearray()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.finish()

    def _read(self):
        while data := self._child.stdout.buffer.read1():
            self._output += data

    @property
    def shown(self):
        return self._output.decode(errors="replace").removesuffix("\n> ").strip()

    def start(self, prompt):
        self._output.clear()
        os.write(self._keys, f"{prompt}\n".encode())

    def finish(self):
        until(lambda: self._output.endswith(b"\n> "), lambda: self.shown)
        return self.shown

    def cancel(self):
        self._child.send_signal(signal.SIGINT)
        return self.finish()

    def leave(self):
        os.write(self._keys, b"\x04")

    def close(self):
        self._child.kill()
        self._child.wait()
        self._reader.join()
        os.close(self._keys)
        self._child.stdout.close()


class EditorDoor(Door):
    def __init__(self, machine, editor):
        super().__init__(machine)
        self.editor = editor

    @property
    def process(self):
        return self.editor.until(self.editor.servers)[0]

    @property
    def shown(self):
        return ("\n" + self.editor.answer).rpartition("\n▌ ")[2].partition("\n")[2].strip()

    def start(self, prompt):
        self.editor.ex(f"AI {prompt}")

    def finish(self):
        self.editor.settle()
        return self.shown

    def cancel(self):
        self.editor.ex("AICancel")
        return self.finish()

    def leave(self):
        self.editor.press(f"{self.editor.colon}qall!\r")

    def close(self):
        pass
