import pytest

CLEAN = "---\ndescription: rhymes\nmodel: other-model\ntools: grep, glob\n---\nYou rhyme.\n"


@pytest.fixture
def poet(machine, endpoint):
    return lambda content: machine.write(machine.home / ".vimai/agents/poet.md", content)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("grep, glob", "[grep, 'glob']").replace("model", "Model", 1),
        CLEAN.replace(" grep, glob", "\n  - grep\n  - glob\nname: from another tool"),
        CLEAN.replace("---", "---\n# a comment", 1),
        CLEAN.replace(": ", ":\N{NO-BREAK SPACE}", 1),
    ],
)
def test_front_matter_gives_a_description_a_model_and_tools(vimai, endpoint, poet, content):
    path = poet(content)
    vimai("ask", "@poet", "hello")
    (request,) = endpoint.requests
    assert (request.system, request.body["model"]) == ("You rhyme.", "other-model")
    assert request.tools == ["grep", "glob"]
    assert f"- `@poet` rhymes\n  {path}\n" in vimai("ask", "/agents").stdout


@pytest.mark.parametrize("content", ["You rhyme.", "---\n# Poet\n\nYou rhyme.\n\n---\nAlways."])
def test_plain_markdown_is_the_system_prompt_and_gets_no_tools(vimai, endpoint, poet, content):
    poet(content)
    vimai("ask", "@poet hello", stdin="some code")
    assert (endpoint.requests[0].system, endpoint.requests[0].tools) == (content, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("rhymes", "rhymes: always"), "quote the value"),
        (CLEAN.replace("---\nYou", "You"), "close it with a line of ---"),
        (CLEAN.replace(": ", ":"), "a space after each colon"),
        (CLEAN.replace("grep", "bash"), "names bash, but the tools are"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        (CLEAN.encode("utf-16-le"), "save it as UTF-8"),
        pytest.param("x" * (2**20 + 1), "over the limit of 1 MiB", id="large"),
    ],
)
def test_a_bad_agent_file_is_named_with_the_cause(vimai, endpoint, poet, content, cause):
    path = poet(content)
    done = vimai("ask", "@poet hello")
    assert (done.returncode, endpoint.requests) == (1, [])
    assert done.stderr.startswith(f"vimai: {path} ")
    assert cause in done.stderr
    assert "`@vi`" in vimai("ask", "/agents").stdout


def test_the_users_agent_hides_a_bundled_one_and_either_hides_a_runner(vimai, machine):
    own = machine.write(machine.home / ".vimai/agents/vi.md", "Mine.")
    runners = {name: machine.script(f"run/{name}/run-agent", "") for name in ("review", "git")}
    listed = vimai("ask", "/agents", env={"VIMAI_EXTERNAL_AGENTS_DIR": "run"}).stdout
    assert [line.strip() for line in listed.splitlines()[2::2]] == [
        str(runners["git"]),
        str(machine.plugin / "agents/review.md"),
        str(own),
    ]
