"""`vimai serve`, with the test in the editor's place."""

import json
import os
import subprocess
from itertools import count

from vimai.server.wire import VERSION


class Client:
    def __init__(self, machine):
        self.process = machine.start("serve", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.place = {"cwd": str(machine.project), "environment": machine.env}
        self._ids = count(1_000_000)
        self.send(json.dumps({"type": "hello", "version": VERSION, "pid": os.getpid()}).encode())

    def send(self, line):
        self.process.stdin.buffer.writelines([line, b"\n"])
        self.process.stdin.buffer.flush()

    def receive(self):
        line = self.process.stdout.readline()
        assert line, "the server is dead"
        event = json.loads(line)
        if event["event"] == "query":
            self.send(json.dumps({"type": "reply", "query": event["query"], "result": []}).encode())
        return event

    def ask(self, prompt, **fields):
        """Every event up to this question's last one."""
        number = next(self._ids)
        message = {"id": number, "type": "ask", "lines": prompt.split("\n"), **self.place, **fields}
        self.send(json.dumps(message).encode())
        events = [self.receive()]
        while events[-1].get("id") != number or "state" not in events[-1]:
            events.append(self.receive())
        return events

    def close(self):
        with self.process:
            self.process.kill()
