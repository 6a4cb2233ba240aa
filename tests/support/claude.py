"""A stand-in for `claude --print`, which replays the shapes of Claude Code 2.1's events."""

import json
import os
import shlex
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass
from pathlib import Path


def _piece(kind, **fields):
    return {"type": "stream_event", "event": {"type": kind, **fields}, "parent_tool_use_id": None}


def whole(role, block, key="msg_1", **fields):
    return {"type": role, "message": {"id": key, "role": role, "content": [block]}, **fields}


def text(*pieces):
    deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
    return [
        *(_piece("content_block_delta", index=0, delta=delta) for delta in deltas),
        whole("assistant", {"type": "text", "text": "".join(pieces)}),
    ]


def thought(words):
    delta = {"type": "thinking_delta", "thinking": words}
    return _piece("content_block_delta", index=0, delta=delta)


def use(name, refusal="", **given):
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "1\tcontent"}
    if refusal:
        result |= {"is_error": True, "content": f"<tool_use_error>{refusal}</tool_use_error>"}
    call = {"type": "tool_use", "id": "toolu_1", "name": name, "input": given}
    return [whole("assistant", call), whole("user", result)]


def failure(cause):
    return [
        whole("assistant", {"type": "text", "text": cause}, "synthetic", error="unknown"),
        {"type": "result", "subtype": "success", "is_error": True, "result": cause},
    ]


def crash(status, complaint):
    return {"crash": [status, complaint]}


# A step that starts a child and then says nothing more.
HANG = {"hang": True}


@dataclass
class Run:
    arguments: list
    cwd: str
    system: str
    prompt: str
    session: str

    def option(self, name):
        return _option(self.arguments, name)


class Claude:
    """With nothing scripted, run number N answers `Answer N.`"""

    def __init__(self, machine):
        self.folder = machine.root / "claude"
        self.folder.mkdir()
        command = shlex.join([sys.executable, "-I", "-S", __file__, str(self.folder)])
        machine.script(machine.bin / "claude", f'exec {command} "$@"')
        machine.env["VIMAI_BACKEND"] = "claude"

    def reply(self, *steps):
        """Script the next run. A step is an event, a list of them, or a line of other output."""
        flat = [each for step in steps for each in (step if isinstance(step, list) else [step])]
        (self.folder / f"reply-{time.monotonic_ns():020}").write_text(json.dumps(flat))

    @property
    def runs(self):
        return [Run(**json.loads(path.read_text())) for path in sorted(self.folder.glob("run-*"))]

    @property
    def hanging(self):
        """The ids of the process that hangs and of its child."""
        return [int(path.suffix[1:]) for path in self.folder.glob("pid.*")]

    def has_ended(self):
        # The replay itself runs without site-packages, to start quickly.
        import psutil

        assert self.hanging
        living = {
            each.pid for each in psutil.process_iter(["status"]) if each.info["status"] != "zombie"
        }
        return living.isdisjoint(self.hanging)

    def forget(self):
        for path in self.folder.glob("session-*"):
            path.unlink()


def _option(arguments, name):
    return next((each.partition("=")[2] for each in arguments if each.startswith(f"{name}=")), None)


def _replay(folder, arguments):
    resume, session = _option(arguments, "--resume"), str(uuid.uuid4())
    if "--print" not in arguments:
        input(f"interactive claude resumes {resume}\n")
        return
    if resume and not (folder / f"session-{resume}").exists():
        errors = [f"No conversation found with session ID: {resume}"]
        result = {"type": "result", "subtype": "error_during_execution", "is_error": True}
        print(json.dumps(result | {"errors": errors, "session_id": session}))
        sys.exit(errors[0])
    setup, question = map(json.loads, sys.stdin)
    [system], prompt = setup["request"]["systemPrompt"], question["message"]["content"]
    number = len(list(folder.glob("run-*"))) + 1
    run = Run(arguments, os.getcwd(), system, prompt, session)
    (folder / f"run-{number:04}").write_text(json.dumps(vars(run)))
    (folder / f"session-{session}").touch()
    steps = text("Answer ", f"{number}.")
    if reply := min(folder.glob("reply-*"), default=None):
        steps = json.loads(reply.read_text())
        reply.unlink()
    usage = {"input_tokens": 20, "cache_read_input_tokens": 10, "output_tokens": 1}
    for step in (
        {"type": "system", "subtype": "init"},
        _piece("message_start", message={"id": "msg_1", "content": [], "usage": usage}),
        *steps,
        _piece("message_delta", delta={"stop_reason": "end_turn"}, usage={"output_tokens": 12}),
        {"type": "result", "subtype": "success", "is_error": False, "stop_reason": "end_turn"},
    ):
        match step:
            case {"crash": [status, complaint]}:
                print(complaint, file=sys.stderr)
                sys.exit(status)
            case {"hang": True}:
                child = subprocess.Popen(["sleep", "600"])
                for pid in (child.pid, os.getpid()):
                    (folder / f"pid.{pid}").touch()
                child.wait()
            case dict():
                print(json.dumps(step | {"session_id": session}), flush=True)
            case _:
                print(step, flush=True)


if __name__ == "__main__":
    _replay(Path(sys.argv[1]), sys.argv[2:])
