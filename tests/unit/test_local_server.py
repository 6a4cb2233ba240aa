import asyncio
import json
import shlex
import shutil
import subprocess
import sys

import httpx2
import psutil
import pytest

from tests.support.wait import until

pytest.importorskip("xllamacpp", reason="needs `uv sync --extra local`")

from tests.support.weights import gguf_file
from vimai.backends import local
from vimai.backends.local import install
from vimai.config import Settings
from vimai.errors import VimaiError

QUESTION = {"messages": [{"role": "user", "content": "hi"}], "max_tokens": 1, "temperature": 0}


@pytest.fixture
def settings(inside):
    return Settings(backend="local", local_model=str(gguf_file(inside.project)), local_context=512)


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run
        runner.run(local.stop())


def children(pid=None):
    living = [each for each in psutil.Process(pid).children() if each.status() != "zombie"]
    return [each for each in living if each.cmdline()[-1].endswith("child.py")]


def call(served, path, body=None, key=None):
    headers = {"Authorization": f"Bearer {key or served.api_key}", "Origin": "http://a.invalid"}
    url = served.base_url.removesuffix("/v1") + path
    return httpx2.request("POST" if body else "GET", url, json=body, headers=headers)


def test_the_users_endpoint_and_credential_are_replaced_by_a_server_that_answers(settings, run):
    own = {"api_key": "sk-mine", "api_key_command": "pass", "auth": "entra", "headers": {"a": "b"}}
    served = run(local.serve(settings._replace(**own)))
    assert (served.api_key_command, served.auth, served.headers) == ("", "key", {})
    assert call(served, "/v1/chat/completions", QUESTION).json()["model"] == served.model == "noise"


def test_it_is_on_loopback_behind_a_key_that_no_process_list_shows(settings, run):
    served = run(local.serve(settings))
    [child] = children()
    assert {each.laddr.ip for each in child.net_connections()} == {"127.0.0.1"}
    assert served.api_key not in f"{child.cmdline()}{child.environ()}"
    assert call(served, "/v1/chat/completions", QUESTION, key="wrong").status_code == 401
    assert call(served, "/").status_code == 404
    assert call(served, "/slots").status_code == 501
    assert not call(served, "/v1/models").headers.get("access-control-allow-origin")


def test_concurrent_questions_share_one_child_even_if_the_first_is_cancelled(settings, run):
    async def ask_thrice():
        first, *rest = (asyncio.create_task(local.serve(settings)) for _ in range(3))
        await asyncio.sleep(0)
        first.cancel()
        return await asyncio.gather(*rest)

    second, third = run(ask_thrice())
    assert second == third == run(local.serve(settings))
    assert len(children()) == 1


@pytest.mark.parametrize("name", ["local_model", "local_context"])
def test_a_changed_setting_replaces_the_child(settings, run, name):
    run(local.serve(settings))
    [old] = children()
    value = shutil.copy(settings.local_model, "other.gguf") if name == "local_model" else 256
    served = run(local.serve(settings._replace(**{name: value})))
    assert not old.is_running()
    assert call(served, "/v1/models").is_success


def test_a_child_that_died_is_started_again(settings, run):
    first = run(local.serve(settings))
    children()[0].kill()
    served = until(lambda: (again := run(local.serve(settings))) != first and again)
    assert call(served, "/v1/models").is_success


def test_stopping_while_it_loads_fails_the_question_and_leaves_no_child(settings, run):
    async def stop_early():
        question = asyncio.create_task(local.serve(settings))
        while not children():
            await asyncio.sleep(0)
        await local.stop()
        await question

    with pytest.raises(VimaiError, match="it was stopped"):
        run(stop_early())
    assert not children()


def test_loading_goes_on_after_a_question_has_timed_out(settings, run):
    with pytest.raises(VimaiError, match="still loading"):
        run(local.serve(settings._replace(timeout=0)))
    assert call(run(local.serve(settings)), "/v1/models").is_success


def test_the_child_dies_with_a_parent_that_is_killed(settings, inside):
    program = f"""if True:
        import asyncio
        from vimai.backends import local
        from vimai.config import Settings
        runner = asyncio.Runner()
        runner.run(local.serve(Settings(local_model={settings.local_model!r})))
        input("ready\\n")
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=inside.plugin, **pipes) as parent:
        assert parent.stdout.readline() == b"ready\n"
        [child] = children(parent.pid)
        parent.kill()
    until(lambda: not child.is_running() or child.status() == "zombie")


def test_nothing_is_imported_from_the_current_directory(settings, inside, run, monkeypatch):
    inside.write("xllamacpp.py", "raise SystemExit('planted')")
    monkeypatch.setenv("PYTHONPATH", ".")
    assert call(run(local.serve(settings)), "/v1/models").is_success


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"<html>" + data, "invalid magic characters"),
        (lambda data: data[:-999], "corrupted or incomplete"),
        (lambda data: data.replace(b"llama", b"llamx", 1), "unknown model architecture: 'llamx'"),
    ],
)
def test_a_model_that_cannot_load_gives_one_line_with_the_cause(
    settings, inside, run, spoil, cause
):
    path = inside.project / "noise.gguf"
    whole = path.read_bytes()
    path.write_bytes(spoil(whole))
    with pytest.raises(VimaiError, match=rf"\A[^\n]*noise.gguf[^\n]*{cause}[^\n]*\Z"):
        run(local.serve(settings))
    path.write_bytes(whole)
    assert call(run(local.serve(settings)), "/v1/models").is_success


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({}, "run `uv run --extra local vimai setup --local qwen3-4b` in .*plügins"),
        ({"local_model": "qwen"}, "must be qwen3-4b, smollm2-135m or a GGUF file"),
        ({"local_model": "~nobody-at-all/x.gguf"}, "there is no file"),
        ({"local_context": 10**9}, "at most 1048576"),
    ],
)
def test_a_wrong_setting_starts_and_downloads_nothing(inside, run, values, advice):
    with pytest.raises(VimaiError, match=advice):
        run(local.serve(Settings(**values)))
    assert not children()
    assert not list(inside.home.iterdir())


def test_after_a_plain_uv_sync_the_line_says_what_to_run_and_where(settings, inside, run, mocker):
    mocker.patch.dict(sys.modules, xllamacpp=None)
    with pytest.raises(VimaiError, match=f"run `uv sync --extra local` in {inside.plugin}"):
        run(local.serve(settings))


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "file:///a/vimai.whl", "archive_info": {}}, "file:///a/vimai.whl"),
        ({"url": "file:///a", "vcs_info": {"vcs": "git"}}, "git+file:///a"),
        (
            {"url": "file:///a", "vcs_info": {"vcs": "git", "requested_revision": "v1"}},
            "git+file:///a@v1",
        ),
    ],
)
def test_a_uv_tool_is_told_to_install_from_where_it_came(inside, mocker, origin, source):
    mocker.patch.object(sys, "prefix", str(inside.write("tool/uv-receipt.toml", "").parent))
    inside.write("site/vimai-1.dist-info/METADATA", "Name: vimai")
    inside.write("site/vimai-1.dist-info/direct_url.json", json.dumps(origin))
    mocker.patch.object(sys, "path", [str(inside.project / "site"), *sys.path])
    with pytest.raises(VimaiError) as failure:
        install.require("no_such_module")
    command = shlex.split(str(failure.value).split("`")[1])
    assert command == ["uv", "tool", "install", f"vimai[local] @ {source}"]


@pytest.mark.parametrize(("choice", "name"), [("", "qwen3-4b"), ("/m/Big-1.5B.gguf", "Big-1.5B")])
def test_the_status_line_gets_a_short_name(choice, name):
    assert local.model_name(Settings(local_model=choice)) == name
