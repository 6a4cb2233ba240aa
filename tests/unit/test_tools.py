import asyncio
import os
import subprocess
from functools import partialmethod
from itertools import product
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vimai.code import disk, ripgrep, tools
from vimai.code.tools import Project, instructions
from vimai.errors import ToolError

KEY = f"-----BEGIN OPENSSH PRIVATE KEY-----\nLEAK{'b3Bl' * 16}\n-----END OPENSSH PRIVATE KEY-----\n"


class Model:
    """Calls the tools, and gets back what a model would."""

    def __init__(self, root):
        self.root, self.buffers = root, {}

    @property
    def project(self):
        async def buffers():
            return {self.root / name: text for name, text in self.buffers.items()}

        return Project(self.root, buffers)

    async def call(self, name, *arguments, **options):
        tool = next(each for each in tools.tools(self.project) if each.name == name)
        try:
            return await tool.run(*arguments, **options)
        except ToolError as error:
            return f"refused: {error}"

    def _run(self, name, *arguments, **options):
        return asyncio.run(self.call(name, *arguments, **options))

    read_file = partialmethod(_run, "read_file")
    grep = partialmethod(_run, "grep")
    glob = partialmethod(_run, "glob")


@pytest.fixture
def model(inside):
    inside.git("init", "-q")
    return Model(inside.project)


def test_a_file_is_read_with_line_numbers_a_page_at_a_time(model, machine):
    machine.write("a.txt", "one\ntwo\fstill two\nthree\n")
    assert model.read_file("a.txt") == "1\tone\n2\ttwo\fstill two\n3\tthree"
    assert model.read_file(str(machine.project / "a.txt"), offset=2, limit=1) == (
        "2\ttwo\fstill two\n[Lines 2-2 of 3. Go on with offset=3.]"
    )
    assert model.read_file("a.txt", offset=-5, limit=0) == model.read_file("a.txt")
    assert model.read_file("a.txt", offset=10**30) == "refused: the file ends at line 3"


def test_a_bom_crlf_and_latin_1_are_read_and_searched(model, machine):
    machine.write("a.txt", b"\xef\xbb\xbffirst\r\ncaf\xe9 last\r\n")
    assert model.read_file("a.txt") == "1\tfirst\n2\tcaf\ufffd last"
    assert model.grep("^first$|last$") == "a.txt:1:first\na.txt:2:caf\ufffd last"


def test_what_is_not_a_text_file_is_refused_and_skipped(model, machine, mocker):
    mocker.patch.object(disk, "MAX_FILE_BYTES", 500_000)
    machine.write("src/late.bin", "word\n" + "x\n" * 100_000 + "\0")
    machine.write("huge.log", "word\n" * 200_000)
    os.mkfifo(machine.project / "pipe")
    (machine.project / "loop").symlink_to("loop")
    for name, reason in {
        "src/late.bin": "a binary file",
        "huge.log": disk.TOO_LARGE,
        "pipe": "not a plain file",
        "loop": "too many levels of symbolic links",
        "absent": "no such file or directory",
        "a\0b": "an argument must be one line of text",
        "a/" * 1500: "an argument is longer than 2000 characters",
        "a/" * 999: "ignored by git",
    }.items():
        assert model.read_file(name) == model.grep("word", path=name) == f"refused: {reason}"
    assert model.read_file("src") == "refused: a folder"
    assert model.grep("word").startswith("No matches.")


def test_long_output_is_cut_and_says_so(model, machine):
    machine.write("wide.txt", "word" * 500_000)
    machine.write("long.txt", f"{'line ' * 20}\n" * 3000)
    for number in range(250):
        machine.write(f"many/{number}.c", "hit\n")
    assert model.read_file("wide.txt").endswith("word [cut: 2000000 characters in this line]")
    assert len(model.grep("word")) < 400
    assert "omitted" in model.grep("word")
    page = model.read_file("long.txt")
    assert len(page) < tools.MAX_OUTPUT + 100
    assert "of 3000. Go on with offset=" in page
    for output, limit in [(model.grep("hit"), 100), (model.glob("*.c"), 200)]:
        assert output.split("\n")[limit:] == [
            f"[Cut at {limit} results; there are more. Narrow the search.]"
        ]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*.py", "a.py src/b.py src/deep/c.py"),
        ("./*.py", "a.py"),
        ("src/*.py", "src/b.py"),
        ("src/**/*.{py,ts}", "src/b.py src/d.ts src/deep/c.py"),
        ("{src,.github}/*.{ts,yml}", ".github/ci.yml src/d.ts"),
        ("**/deep/**", "src/deep/c.py"),
        ("src/deep/", "src/deep/c.py"),
        ("[!a-c].??", "src/d.ts"),
        ("!*.py", "-e .github/ci.yml src/d.ts"),
        ("-e", "-e"),
        ("ROOT/src/b.py", "src/b.py"),
    ],
)
def test_a_glob_picks_the_same_files_for_both_tools(model, machine, pattern, names):
    for name in ["a.py", "src/b.py", "src/deep/c.py", "src/d.ts", ".github/ci.yml", "-e"]:
        machine.write(name, "x\n")
    pattern = pattern.replace("ROOT", str(machine.project))
    assert model.glob(pattern).split() == names.split()
    assert model.grep("x", glob=pattern).split() == sorted(f"{n}:1:x" for n in names.split())


def test_grep_takes_a_folder_a_file_and_either_case(model, machine):
    for name in ["a.py", "src/b.py", "src/deep/c.py", "src2/d.py"]:
        machine.write(name, "--Flag\n")
    assert model.grep("--Flag", path="src") == "src/b.py:1:--Flag\nsrc/deep/c.py:1:--Flag"
    for glob in ("deep/*.py", "src/deep/*.py"):
        assert model.grep("Flag", path="src", glob=glob) == "src/deep/c.py:1:--Flag"
    assert model.grep("(?<=-)flag", path="a.py", ignore_case=True) == "a.py:1:--Flag"
    assert model.grep("flag").startswith("No matches.")


def test_a_bad_pattern_is_explained(model, machine):
    machine.write("a" * 200, "x\n" * 100_000)
    assert model.grep("f(") == "refused: bad pattern: unclosed group"
    assert model.grep("f(", path="a" * 200) == "refused: bad pattern: unclosed group"
    assert model.glob("{a,b}" * 40) == "refused: more than 64 alternatives in braces"
    assert model.glob("*a" * 50 + "[b]").startswith("No files.")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.text("a/*?[]{},!^-\\.:é", max_size=8))
def test_any_glob_gets_an_answer(model, machine, pattern):
    machine.write("a/a", "")
    assert model.glob(pattern).startswith(("a/a", "No files.", "refused: outside the project"))


def test_unsaved_buffers_are_seen_as_the_user_sees_them(model, machine):
    machine.write("a.py", "old word\n")
    machine.write("b.py", "saved word\n")
    machine.write("emptied.py", "word\n")
    model.buffers = {"a.py": "\nnew word", "b.py": None, "new/c.py": "word", "emptied.py": ""}
    assert model.read_file("a.py") == "1\t\n2\tnew word"
    assert model.read_file("new/c.py") == "1\tword"
    assert model.read_file("emptied.py") == "[The file is empty.]"
    assert model.grep("word") == "a.py:2:new word\nb.py:1:saved word\nnew/c.py:1:word"
    assert model.grep("word", path="new") == "new/c.py:1:word"
    assert model.glob("*.py").split() == ["a.py", "b.py", "emptied.py", "new/c.py"]


def test_links_that_stay_in_the_project_are_followed(model, machine):
    machine.write("src/a.py", "saved\n")
    (machine.project / "alias").symlink_to("src")
    (machine.home / "work").symlink_to(machine.project)
    model.root, model.buffers = machine.home / "work", {"alias/a.py": "unsaved"}
    assert model.read_file("src/a.py") == "1\tunsaved"
    assert model.grep("saved", path="alias") == "src/a.py:1:unsaved"


@pytest.mark.parametrize("root", ["home", "/"])
def test_with_no_project_only_open_files_are_in_reach(inside, root):
    opened = inside.write(inside.home / "open.txt", "word\n")
    closed = inside.write(inside.home / "closed.txt", "word\n")
    inside.write(inside.home / "AGENTS.md", "word\n")
    model = Model(inside.home if root == "home" else Path("/"))
    model.buffers = {opened: None, inside.write(inside.home / ".netrc", "word"): None}
    label = opened.relative_to(model.root)
    assert model.read_file(str(opened)) == "1\tword"
    assert "only open files" in model.read_file(str(closed))
    assert model.grep("word") == model.grep("word", path=str(inside.home)) == f"{label}:1:word"
    assert model.glob("*") == str(label)
    assert "only open files" in model.glob("closed.txt")
    assert asyncio.run(instructions(model.project)) == ""


def test_a_project_with_no_repository_obeys_only_its_own_rules(inside):
    inside.write(inside.root / ".gitignore", "*\n")
    inside.write(".gitignore", "/src/out\n")
    inside.write("src/out/a.js", "word\n")
    inside.write("src/b.js", "word\n")
    (inside.bin / "git").unlink()
    assert Model(inside.project).grep("word", path="src") == "src/b.js:1:word"


def test_a_worktree_obeys_its_repository_s_rules(model, machine):
    machine.git("commit", "--allow-empty", "-m", "first")
    machine.git("worktree", "add", str(machine.root / "tree"))
    machine.write(".git/info/exclude", "notes\n")
    model.root = machine.write(machine.root / "tree/notes", "word").parent
    assert model.read_file("notes") == "refused: ignored by git"
    assert model.glob("*").startswith("No files.")


NAMES = ["a", "b", "*", "**", "*.c", "?", "[a-b].c", "a*"]
RULE = st.tuples(
    st.sampled_from(["", "", "!", "/", "!/"]),
    st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "", "/", " ", "\r"]),
).map("".join)
RULES = st.lists(RULE, max_size=3).map("\n".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(RULES, RULES, RULES, RULES)
def test_the_tools_ignore_what_git_ignores(model, machine, top, nested, local, user):
    files = [f"{folder}{name}.c" for folder in ("", "a/", "b/", "a/a/", "a/b/") for name in "ac"]
    for name in files:
        machine.write(name, "word\n")
    machine.write(".gitignore", top)
    machine.write("a/.gitignore", nested)
    machine.write(".git/info/exclude", local)
    machine.write(machine.home / ".config/git/ignore", user)
    command = ["git", "ls-files", "--others", "--exclude-standard", "*.c"]
    kept = set(subprocess.check_output(command, text=True).split())
    assert {name for name in files if model.read_file(name) == "1\tword"} == kept
    assert set(model.glob("*.c").split("\n")) & set(files) == kept
    assert set(model.glob("a/**").split("\n")) & set(files) == {n for n in kept if n[:2] == "a/"}


def test_nothing_leaks_by_any_tool(model, machine):
    outside = machine.write(machine.home / ".ssh/work", "LEAK").parent
    plain = machine.write(machine.home / "diary.txt", "LEAK")
    machine.write(".gitignore", b"*.log\nbuild/\n# caf\xe9\nlate.txt\n")
    machine.write("src/.gitignore", "/nested.txt\n")
    machine.write(".git/info/exclude", "local.txt\n")
    machine.git("config", "core.excludesFile", str(machine.write(machine.home / "rules", "*.mine")))
    machine.write(".ignore", "!*.log\n!build/\n")
    os.environ["RIPGREP_CONFIG_PATH"] = str(machine.write("rc", "--follow\n--no-ignore\n--json"))
    hidden = [".env", "src/.ENV.local", "id_rsa", "a.log", "build/out.txt", "src/nested.txt"]
    hidden += ["late.txt", "local.txt", "a.mine", ".git/notes"]
    for name in hidden:
        machine.write(name, "LEAK\n")
    machine.write("deploy.txt", "LEAK\n" + "filler\n" * 20_000 + KEY)
    machine.write("a.log\nok.txt", KEY)
    machine.write("ok.txt", "public\n")
    links = {"away.txt": plain, "away": outside.parent, "env.txt": ".env", "log.txt": "a.log"}
    for name, target in (links | {"out": "build", "store": ".git"}).items():
        (machine.project / name).symlink_to(target)
    unsaved = {"new.log": "LEAK", "build/new.txt": "LEAK", ".env.new": "LEAK", "pasted.txt": KEY}
    paths = [*hidden, *links, *unsaved, "deploy.txt", "out/out.txt", "store/notes", str(plain)]
    paths += ["away/diary.txt", "../home/diary.txt", "~/.ssh/work", "src/../.env", "build", ".git"]
    paths += ["..", "/", "out", "away/../home/diary.txt"]
    globs = [*paths, "*", "**/*", ".*", "*.log", "build/**", "away/**", "out/*", ".git/*", "!x"]

    async def ask_for_everything():
        for path in paths:
            assert (await model.call("read_file", path)).startswith("refused"), path
            assert "LEAK" not in await model.call("grep", ".", path=path), path
        for glob in globs:
            assert "LEAK" not in await model.call("grep", "LEAK", glob=glob), glob
            listed = set((await model.call("glob", glob)).split("\n"))
            assert not listed & {*hidden, "new.log", ".env.new", "away/diary.txt"}, glob
        for pattern, path in product(["", "(?i)leak", "--no-ignore", "-uuu"], ["", ".", "src"]):
            assert "LEAK" not in await model.call("grep", pattern, path=path)

    asyncio.run(ask_for_everything())
    model.buffers = unsaved | {".env": "LEAK", "a.log": None, "away.txt": "LEAK", plain: None}
    asyncio.run(ask_for_everything())
    assert model.grep("public|LEAK") == "ok.txt:1:public"


@pytest.fixture
def stalled(machine, mocker):
    """A search that finds one line, and then never ends."""
    machine.write("a.txt", "word\n")
    body = rf"printf './a.txt\0001:word\n'; echo $$ > {machine.temp}/pid; exec sleep 600"
    mocker.patch.object(ripgrep, "_program", return_value=machine.script("slow", body))
    return machine.temp / "pid"


def test_a_search_that_runs_out_of_time_gives_what_it_has(model, stalled, mocker):
    mocker.patch.object(tools, "SECONDS", 1)
    assert model.grep("word").startswith("a.txt:1:word\n[Stopped after 1 seconds")
    assert not psutil.pid_exists(int(stalled.read_text()))


def test_cancelling_ends_the_search(model, stalled):
    async def cancel():
        search = asyncio.create_task(model.call("grep", "word"))
        while not (stalled.exists() and stalled.read_text()):
            await asyncio.sleep(0.01)
        search.cancel()
        await asyncio.wait([search])
        assert search.cancelled()
        assert not psutil.pid_exists(int(stalled.read_text()))

    asyncio.run(cancel())


def test_instructions_come_from_the_root_even_if_ignored(model, machine):
    assert asyncio.run(instructions(model.project)) == ""
    machine.write(".gitignore", "*.md\n")
    machine.write("CLAUDE.md", "Use tabs.\r\n")
    (machine.project / "AGENTS.md").symlink_to("CLAUDE.md")
    assert asyncio.run(instructions(model.project)) == "Use tabs."
    machine.write("CLAUDE.md", "x" * 100_000)
    assert asyncio.run(instructions(model.project)).endswith("x\n[Cut at 32000 characters.]")


@pytest.mark.parametrize("target", [".env", "../home/diary.txt", ".git/notes", "key.txt"])
def test_instructions_are_never_a_secret(model, machine, target):
    machine.write(target, KEY if target == "key.txt" else "LEAK")
    (machine.project / "AGENTS.md").symlink_to(target)
    assert asyncio.run(instructions(model.project)) == ""
