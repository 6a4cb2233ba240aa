"""A scratch machine: its own home, temp and runtime folders, PATH and copy of the plugin."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]

_PLUGIN = ("agents", "autoload", "doc", "ftplugin", "hosts", "lua", "plugin", "syntax", "vimai")
# PATH holds these alone, so that no test can reach a real `az` or `claude`.
_PROGRAMS = ("sh", "bash", "cat", "env", "git", "sed", "sleep", "sort", "yes", "fish", "csh")


def install(folder):
    """Copy the plugin, so that a developer's own `.env` in the checkout plays no part."""
    folder.mkdir(parents=True)
    for name in _PLUGIN:
        if (CHECKOUT / name).exists():
            shutil.copytree(CHECKOUT / name, folder / name)
    shutil.copy2(CHECKOUT / "main.py", folder)
    (folder / ".venv").symlink_to(sys.prefix)
    return folder


class Machine:
    def __init__(self, root, plugin):
        self.root, self.plugin = root, plugin
        self.home, self.temp, self.runtime, self.bin, self.project = (
            root / name for name in ("home", "tmp", "run", "bin", "project")
        )
        for folder in (self.home, self.temp, self.runtime, self.bin, self.project):
            folder.mkdir(mode=0o700)
        for name in _PROGRAMS:
            if found := shutil.which(name):
                (self.bin / name).symlink_to(found)
        self.config = self.home / ".config/vimai"
        self.state = self.home / ".local/state/vimai"
        self.command = [sys.executable, str(plugin / "main.py")]
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.temp),
            "XDG_RUNTIME_DIR": str(self.runtime),
            "PATH": str(self.bin),
            "SHELL": "/bin/sh",
            "LANG": "C.UTF-8",
            "TERM": "xterm",
        }

    def use(self, endpoint):
        self.env |= {"OPENAI_BASE_URL": endpoint.url, "OPENAI_MODEL": "test-model"}

    def write(self, name, content):
        """Write a file, by a path that is absolute or relative to the project."""
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def script(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *arguments]
        subprocess.run(command, cwd=self.project, env=self.env, check=True, capture_output=True)

    def start(self, *arguments, cwd=None, env=None, **streams):
        """Start `vimai`, with text pipes unless told otherwise."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*self.command, *map(os.fspath, arguments)],
            cwd=cwd or self.project,
            env=self.env | (env or {}),
            encoding="utf-8",
            **pipes | streams,
        )

    def run(self, *arguments, stdin=None, **options):
        """Run `vimai` to its end, with `stdin` as piped text."""
        if stdin is not None:
            options["stdin"] = subprocess.PIPE
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout=120)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def sessions(self):
        return sorted(self.temp.glob("vimai-session-*.tmp"), key=lambda p: p.stat().st_mtime_ns)

    def saved(self):
        """The questions in each session file, oldest file first."""
        documents = [json.loads(path.read_bytes()) for path in self.sessions()]
        return [[turn["question"] for turn in each["turns"]] for each in documents]
