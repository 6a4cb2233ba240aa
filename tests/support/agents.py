"""The real Claude Code and Pi, installed in a cache and run where only loopback exists."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.machine import CHECKOUT
from tests.support.messages import Model

PACKAGES = {"@anthropic-ai/claude-code": "~2.1.358", "@earendil-works/pi-coding-agent": "~1.12.0"}
OLDEST_NODE = (22, 19)

# A socket stays in the namespace where it was made, so the test can serve it from outside.
_LISTEN = """
import socket
link, listener = socket.socket(fileno=0), socket.create_server(("127.0.0.1", 0))
socket.send_fds(link, [b"."], [listener.fileno()])
link.recv(1)
"""


def _needed(name, hint):
    return shutil.which(name) or pytest.fail(f"{name} IS NOT INSTALLED: {hint}", pytrace=False)


def install():
    """Return the command of each agent. Nothing of theirs is run here, not even a script."""
    hint = "install Node {}.{} or later, or set TEST_NODE to its path".format(*OLDEST_NODE)
    node = _needed(os.environ.get("TEST_NODE", "node"), hint)
    version = subprocess.check_output([node, "-p", "process.versions.node"], text=True)
    if tuple(map(int, version.split("."))) < OLDEST_NODE:
        pytest.fail(f"{node} is too old for Pi: {hint}", pytrace=False)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "vimai-tests/agents"
    folder.mkdir(parents=True, exist_ok=True)
    manifest, done = json.dumps({"dependencies": PACKAGES}), folder / "installed"
    with FileLock(folder / "lock"):
        if not done.exists() or done.read_text() != manifest:
            (folder / "package.json").write_text(manifest)
            options = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
            env = os.environ | {"PATH": f"{Path(node).parent}:{os.environ['PATH']}"}
            subprocess.run(["npm", "install", *options], cwd=folder, env=env, check=True)
            done.write_text(manifest)
    claude = min(folder.glob("node_modules/@anthropic-ai/claude-code-linux-*/claude"))
    return {"claude": [str(claude)], "pi": [node, str(folder / "node_modules/.bin/pi")]}


@contextmanager
def isolated(machine, commands):
    """Put the agents on the machine's PATH, each in a network that holds only the model."""
    unshare, nsenter = (_needed(name, "install util-linux") for name in ("unshare", "nsenter"))
    script = f'{_needed("ip", "install iproute2")} link set lo up && exec "$0" -c "$1"'
    ours, theirs = socket.socketpair()
    holding = [
        unshare,
        "--map-root-user",
        "--net",
        "/bin/sh",
        "-c",
        script,
        sys.executable,
        _LISTEN,
    ]
    with subprocess.Popen(holding, stdin=theirs) as holder, ours:
        theirs.close()
        descriptors = socket.recv_fds(ours, 1, 1)[1]
        assert descriptors, "cannot make a network namespace: allow user namespaces"
        enter = [nsenter, f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]
        for name, command in commands.items():
            machine.script(machine.bin / name, f'exec {shlex.join([*enter, *command])} "$@"')
        with closing(Model(socket.socket(fileno=descriptors[0]))) as model:
            machine.env |= {
                "ANTHROPIC_BASE_URL": model.url,
                "ANTHROPIC_API_KEY": "dummy-key",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "PI_OFFLINE": "1",
            }
            providers = {"providers": {"anthropic": {"baseUrl": model.url}}}
            machine.write(machine.home / ".pi/agent/models.json", json.dumps(providers))
            yield model


def run(machine, agent, *arguments):
    """Run an agent by itself, and return what it printed."""
    done = subprocess.run(
        [machine.bin / agent, *arguments],
        cwd=machine.project,
        env=machine.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_plugin(machine):
    """Install from a marketplace that holds nothing of vimai but the manifest and the plugin."""
    market = machine.root / "market"
    for name in (".claude-plugin", "hosts/claude"):
        shutil.copytree(CHECKOUT / name, market / name)
    run(machine, "claude", "plugin", "marketplace", "add", market)
    run(machine, "claude", "plugin", "install", "vimai@vimai")
