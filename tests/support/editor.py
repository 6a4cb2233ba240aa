"""A real Vim or Neovim, driven by keys."""

import json
import re
import socket
import tempfile
from pathlib import Path

import psutil

from tests.support.terminal import Terminal

HERE = Path(__file__).parent
ESC, ENTER, TAB, CTRL_C, CTRL_V, CTRL_W = "\x1b", "\r", "\t", "\x03", "\x16", "\x17"


def literal(value):
    """A Python value as a Vim expression."""
    return "json_decode('{}')".format(json.dumps(value, ensure_ascii=False).replace("'", "''"))


class Editor(Terminal):
    def __init__(
        self, program, machine, *files, vimrc="", plugin=True, unusual=False, cwd=None, **size
    ):
        self.machine = machine
        self.is_nvim = Path(program).name.startswith("nvim")
        self.colon, self.leader = (";", " ") if unusual else (":", "\\")
        folder = Path(tempfile.mkdtemp(dir=machine.root))
        lines = [
            "set nocompatible noswapfile ttimeout ttimeoutlen=0 laststatus=2 shortmess+=I",
            "filetype plugin indent on",
            "syntax enable",
            f"source {HERE / 'probe.vim'}",
            f"source {HERE / 'unusual.vim'}" if unusual else "",
            f"let &runtimepath ..= ',{machine.plugin}'" if plugin else "",
            vimrc,
        ]
        (folder / "vimrc").write_text("\n".join(lines), encoding="utf-8")
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(folder / "probe"))
            listener.listen()
            listener.settimeout(30)
            command = [program, "-u", str(folder / "vimrc"), "-i", "NONE", *map(str, files)]
            env = machine.env | {"PROBE": str(folder / "probe")}
            super().__init__(command, cwd or machine.project, env, **size)
            try:
                self._socket = listener.accept()[0]
            except TimeoutError:
                raise AssertionError(f"the editor did not start:\n{self.screen}") from None
        self._socket.settimeout(30)
        self._replies = self._socket.makefile("rb")
        self.pid = self.eval("getpid()")

    def eval(self, expression):
        self._socket.sendall(json.dumps(expression, ensure_ascii=False).encode() + b"\n")
        try:
            reply = json.loads(self._replies.readline())
        except TimeoutError:
            raise AssertionError(f"the editor does not answer:\n{self.screen}") from None
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def check(self):
        """Fail if any script has."""
        if re.search(rb"Error (detected while|in |executing)", self.output):
            self.press(ENTER * 3)
            raise AssertionError(self.messages)

    def until(self, condition):
        return super().until(lambda: self.check() or condition())

    def type(self, keys):
        """Send keys, and wait until the editor has handled them. Use `press` at a dialog."""
        handled = self.eval("g:probe_keys")
        self.press(keys + "\x1f")
        self.until(lambda: self.eval("g:probe_keys") > handled)

    def ex(self, command):
        self.type(f"{self.colon}{command}\r")

    def ask(self, command):
        """Type a command, and wait until vimai has nothing left to do."""
        self.ex(command)
        self.settle()

    def settle(self):
        self.until(lambda: not self.eval("vimai#busy()"))

    def lines(self, buffer="%"):
        return self.eval(f"getbufline({literal(buffer)}, 1, '$')")

    @property
    def answer(self):
        """The text of `[AI Response]`."""
        found = "filter(getbufinfo(), {_, b -> b.name =~# '\\[AI Response]$'})"
        return "\n".join(self.eval(f"getbufline(get(get({found}, 0, {{}}), 'bufnr', -1), 1, '$')"))

    @property
    def windows(self):
        """The names of the buffers in this tab's windows."""
        return self.eval("map(tabpagebuflist(), {_, n -> fnamemodify(bufname(n), ':t')})")

    @property
    def messages(self):
        return self.eval("execute('messages')")

    def told(self, text):
        self.until(lambda: text in self.messages)

    def shows(self, text):
        self.until(lambda: text in self.answer)

    def servers(self):
        children = psutil.Process(self.pid).children()
        return [p for p in children if p.status() != "zombie" and "serve" in p.cmdline()]

    def close(self):
        super().close()
        self._replies.close()
        self._socket.close()
