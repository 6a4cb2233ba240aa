"""Files that earlier releases wrote must open whole. Never change a sample: add the next one."""

import json
import os
from pathlib import Path

import pytest

from vimai.chat import conversation, projects
from vimai.config import trust

SAMPLES = Path(__file__).parent / "formats"


@pytest.fixture
def restore(machine):
    """Put a sample on the machine, with the paths in it moved there too."""

    def put(name, path):
        text = (SAMPLES / name).read_text().replace("/tmp/sample", str(machine.root))
        return machine.write(path, text)

    return put


@pytest.mark.parametrize(
    ("name", "module"), [("session", conversation), ("projects", projects), ("trust", trust)]
)
def test_every_version_of_each_format_has_a_sample(name, module):
    versions = [json.loads(path.read_bytes())["version"] for path in SAMPLES.glob(f"{name}-*")]
    assert sorted(versions) == list(range(1, module.VERSION + 1))


def test_a_version_1_session_goes_on_and_loses_nothing(vimai, endpoint, restore):
    path = restore("session-1.json", "talk")
    stored = json.loads(path.read_bytes())["turns"]
    assert vimai("ask", "--session", path, "Go on.").stderr == ""
    (request,) = endpoint.requests
    assert request.said == [
        "app.py:1-2\n```py\ndef café():\n    return '語'\n```\n\nWhat does it return?",
        *(message["content"] for message in stored[0]["rounds"]),
        "It returns `語`.",
        "Why?",
        "Because",
        "Go on.",
    ]
    assert request.body["messages"][2]["tool_calls"] == stored[0]["rounds"][0]["tool_calls"]
    assert "grep" in request.tools
    assert json.loads(path.read_bytes())["turns"][:2] == stored


def test_a_version_1_project_map_resumes_its_conversation(vimai, endpoint, machine, restore):
    path = restore("projects-1.json", machine.state / "projects.json")
    restore("session-1.json", json.loads(path.read_bytes())["projects"][0]["session"])
    vimai("ask", "Go on.", env={"VIMAI_SESSION": "project", "VIMAI_SESSION_IDLE_MINUTES": "0"})
    assert endpoint.requests[0].said[-3:] == ["Why?", "Because", "Go on."]


@pytest.mark.parametrize(
    ("folder", "content"),
    [
        (".", "VIMAI_SYSTEM_PROMPT=Speak Dutch.\nOPENAI_API_KEY=sk-sample\n"),
        ("refers", "TONGUE=Dutch\nVIMAI_SYSTEM_PROMPT=Speak ${TONGUE}.\n"),
    ],
)
def test_version_1_trust_still_holds(vimai, endpoint, machine, restore, folder, content):
    restore("trust-1.json", machine.state / "trust.json")
    os.chdir(machine.write(f"{folder}/.env", content).parent)
    assert vimai("ask", "hello").stderr == ""
    assert endpoint.requests[0].system.endswith("Speak Dutch.")
