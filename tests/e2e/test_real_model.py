"""SmolLM2 from Hugging Face: behind llama.cpp's own server, and behind the embedded one."""

import json
import os
import shutil
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import httpx2
import psutil
import pytest

from tests.support.terminal import Terminal
from tests.support.wait import until
from vimai.backends.local.catalogue import TINY

pytestmark = [pytest.mark.e2e, pytest.mark.timeout(600)]

QUESTION, FOLLOW_UP = "What is a Vim macro?", "How do I record one?"
CONTEXT = 1024


@pytest.fixture(scope="session")
def cached():
    """The model's files in Hugging Face's own cache, so that a machine downloads them once."""
    from huggingface_hub import hf_hub_download

    return [Path(hf_hub_download(TINY.repository, name)) for name in TINY.files][-1].parent


@pytest.fixture(scope="session")
def llama(cached, tmp_path_factory):
    """A client of `llama-server`, whose /slots shows the prompt that the model really read."""
    from vimai.backends.local.convert import convert

    program = shutil.which(os.environ.get("TEST_LLAMA_SERVER", "llama-server")) or pytest.fail(
        "llama-server IS NOT INSTALLED: install llama.cpp, or set TEST_LLAMA_SERVER to its path",
        pytrace=False,
    )
    folder = tmp_path_factory.mktemp("llama")
    convert(cached, folder / "tiny.gguf")
    flags = f"--host 127.0.0.1 --port 0 -c {CONTEXT} -n 24 --temp 0 -t 1 --parallel 1 --slots"
    command = [program, "-m", "tiny.gguf", *flags.split()]
    env = {"HOME": str(folder), "LLAMA_SERVER_SLOTS_DEBUG": "1"}
    log = folder / "log"
    with (
        log.open("wb") as output,
        subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output) as server,
    ):
        try:
            [listener] = until(psutil.Process(server.pid).net_connections, log.read_text)
            url = f"http://127.0.0.1:{listener.laddr.port}"
            with httpx2.Client(base_url=url, trust_env=False) as client:
                until(lambda: is_ready(client), log.read_text)
                yield client
        finally:
            server.kill()


def is_ready(client):
    with suppress(httpx2.TransportError):
        return client.get("/health").is_success


@pytest.fixture
def last_prompt(llama, machine):
    machine.env |= {"OPENAI_BASE_URL": str(llama.base_url.join("/v1")), "OPENAI_MODEL": "tiny"}
    return lambda: llama.get("/slots").json()[0]["prompt"]


def turns(machine):
    return [turn for path in machine.sessions() for turn in json.loads(path.read_bytes())["turns"]]


def answer(turn):
    return "".join(part["text"] for part in turn["parts"] if part["kind"] == "text")


def test_the_converted_model_still_knows_things(machine, last_prompt):
    assert "Paris" in machine.run("ask", "What is the capital of France?").stdout


def test_an_answer_reaches_the_split_and_a_follow_up_carries_it(machine, last_prompt, launch):
    editor = launch()
    editor.ask(f"AI {QUESTION}")
    first = answer(turns(machine)[0])
    assert "macro" in first
    assert first.strip() in editor.answer
    assert len(editor.windows) == 2

    editor.ask(f"AI {FOLLOW_UP}")
    assert answer(turns(machine)[1]).strip() in editor.answer
    read = last_prompt()
    assert read.index(QUESTION) < read.index(first.strip()) < read.index(FOLLOW_UP)


def test_an_overlong_conversation_goes_on_without_its_oldest_turn(machine, last_prompt, launch):
    editor = launch()
    for word in ("apple", "river"):
        editor.ask(f"execute 'AI Count these:' repeat(' {word}', {CONTEXT * 6 // 10})")
    assert "the oldest turn is left out" in editor.answer
    assert "river" in last_prompt()
    assert "apple" not in last_prompt()
    assert [bool(answer(turn)) for turn in turns(machine)] == [True, True]


def test_a_question_that_alone_is_too_long_gets_one_line(machine, last_prompt):
    done = machine.run("ask", stdin="apple " * 2 * CONTEXT)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "too long for tiny" in line


def test_vimai_try_goes_from_an_empty_home_to_a_conversation(machine, program, cached):
    from huggingface_hub.constants import HF_HUB_CACHE

    network = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "HTTPS_PROXY", "NO_PROXY")
    env = {name: value for name, value in os.environ.items() if name.upper().startswith(network)}
    env |= machine.env | {"HF_HUB_CACHE": HF_HUB_CACHE}
    command = [*machine.command, "try", "--editor", program]
    with closing(Terminal(command, machine.project, env)) as terminal:
        terminal.see("Choice [1]:")
        terminal.press("2\r")
        terminal.see("instead? (y/n)")
        terminal.press("n\r")
        terminal.see(f":AI {QUESTION}")

        short = "[short]\nparams = { max_tokens = 24, temperature = 0 }"
        machine.write(machine.config / "profiles.toml", short)
        terminal.press(f":let g:vimai_profile = 'short'\r:AI {QUESTION}\r")
        [first] = terminal.until(lambda: turns(machine))
        assert "macro" in answer(first)
        terminal.see(answer(first).strip()[:20])
        terminal.see(TINY.name)

        terminal.press(f":AI {FOLLOW_UP}\r")
        [second] = terminal.until(lambda: turns(machine)[1:])
        # The server counted the whole first turn, and then this question and its answer.
        assert second["tokens"] > first["tokens"] + len(f"{FOLLOW_UP} {answer(second)}".split())

        family = psutil.Process(terminal.process.pid).children(recursive=True)
        [model] = [each for each in family if each.cmdline()[-1].endswith("child.py")]
        terminal.press(":qall!\r")
        until(lambda: not model.is_running() or model.status() == "zombie")
