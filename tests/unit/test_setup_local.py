import signal
from contextlib import closing

import pytest
from dotenv import dotenv_values

from tests.support.terminal import Terminal
from tests.support.wait import until

pytest.importorskip("xllamacpp", reason="needs `uv sync --extra local`")

from tests.support.weights import Hub, gguf_file, miniature
from vimai.backends.local.catalogue import DEFAULT, TINY


@pytest.fixture
def hub(machine):
    with closing(Hub()) as server:
        machine.env["HF_ENDPOINT"] = server.url
        yield server


@pytest.fixture
def offered(hub, tmp_path):
    data = gguf_file(tmp_path).read_bytes()
    hub.offer(DEFAULT, {DEFAULT.files[0]: data})
    return data


def stored(machine):
    files = (machine.home / ".local/share/vimai/models").rglob("*")
    return {
        each.name: each.read_bytes() for each in files if each.is_file() and each.stat().st_size
    }


def test_the_default_model_is_downloaded_once_checked_and_saved(machine, hub, offered):
    for _ in range(2):
        done = machine.run("setup", "--local", DEFAULT.name)
        assert "qwen3-4b loads and is ready" in done.stdout, done.stderr
    assert len(hub.downloads) == 1
    assert stored(machine) == {"qwen3-4b.gguf": offered}
    saved = dotenv_values(machine.config / ".env")
    assert saved == {"VIMAI_BACKEND": "local", "VIMAI_LOCAL_MODEL": "qwen3-4b"}


def test_a_refused_download_says_why_and_names_the_other_model(machine, hub):
    done = machine.run("setup", "--local", DEFAULT.name)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"{hub.url} answered 403" in line
    assert "--local smollm2-135m" in line
    assert not machine.config.exists()


def test_in_a_terminal_enter_then_takes_the_other_model_with_its_size_and_a_bar(machine, hub):
    hub.offer(TINY, miniature())
    with closing(Terminal([*machine.command, "setup"], machine.project, machine.env)) as terminal:
        terminal.see("Choice [1]:")
        assert "qwen3-4b, 2.5 GB" in terminal.screen
        assert "only good for seeing things work" in terminal.screen
        terminal.press("\r")
        terminal.see("Choice [2]:")
        assert "answered 403" in terminal.screen
        terminal.press("\r")
        terminal.see("instead? (y/n)")
        terminal.press("n\r")
        terminal.see("Saved in")
        assert terminal.output.index(b"Downloading 0 MB") < terminal.output.index(b"100%|")
    assert list(stored(machine)) == ["smollm2-135m.gguf"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_download_is_never_used_and_leaves_nothing_in_the_end(
    machine, hub, offered, how
):
    hub.flowing.clear()
    with machine.start("setup", "--local", DEFAULT.name) as first:
        until(lambda: hub.downloads)
        first.send_signal(how)
        assert "Traceback" not in first.communicate()[1]
    assert "qwen3-4b.gguf" not in stored(machine)
    hub.flowing.set()
    assert machine.run("setup", "--local", DEFAULT.name).returncode == 0
    assert stored(machine) == {"qwen3-4b.gguf": offered}


def test_a_second_setup_does_not_disturb_a_download(machine, hub, offered):
    hub.flowing.clear()
    with machine.start("setup", "--local", DEFAULT.name) as first:
        until(lambda: hub.downloads)
        second = machine.run("setup", "--local", DEFAULT.name)
        hub.flowing.set()
        first.communicate()
    assert "another `vimai setup` is downloading" in second.stderr
    assert stored(machine) == {"qwen3-4b.gguf": offered}


def test_a_model_that_would_not_fit_the_disk_is_not_fetched(machine, hub, offered):
    hub.claimed_size = 10**17
    assert " free; or try" in machine.run("setup", "--local", DEFAULT.name).stderr
    assert not hub.downloads


def test_a_web_page_is_not_kept_as_a_model(machine, hub):
    hub.offer(DEFAULT, {DEFAULT.files[0]: b"<html>Sign in</html>"})
    assert "not a GGUF file" in machine.run("setup", "--local", DEFAULT.name).stderr
    assert not stored(machine)


def test_a_hub_that_is_down_gives_one_line(machine, hub):
    hub.close()
    [line] = machine.run("setup", "--local", DEFAULT.name).stderr.splitlines()
    assert f"the connection to {hub.url} failed" in line


def test_a_file_of_the_users_is_saved_by_its_whole_path_and_only_if_it_loads(machine):
    machine.write("bad.gguf", "not a model")
    assert "invalid magic" in machine.run("setup", "--local", "bad.gguf").stderr
    assert not machine.config.exists()
    path = gguf_file(machine.project).rename(machine.project / "it's é.gguf")
    assert machine.run("setup", "--local", path.name).returncode == 0
    assert dotenv_values(machine.config / ".env")["VIMAI_LOCAL_MODEL"] == str(path)
