"""doc/vimai.txt, held against the code in both directions."""

import re

import pytest

from tests.support.machine import CHECKOUT
from vimai import cli
from vimai.chat import slash
from vimai.config import Settings
from vimai.config.settings import NAMES, shown, variable

MANUAL = (CHECKOUT / "doc/vimai.txt").read_text()
TAGS = re.findall(r"(?<!\S)\*([^\s*]+)\*(?!\S)", MANUAL)
SCRIPT = "\n".join(
    path.read_text() for each in ("plugin", "autoload") for path in (CHECKOUT / each).rglob("*.vim")
)


def tags(pattern):
    return {tag for tag in TAGS if re.fullmatch(pattern, tag)}


def test_every_command_has_a_tag():
    assert tags(r":AI\w*") == {
        f":{name}" for name in re.findall(r"(?m)^command!.*? (AI\w*)", SCRIPT)
    }
    assert tags(r"vimai-/\w+") == {f"vimai-/{name}" for name in slash.COMMANDS}
    assert [name for name in cli.COMMANDS if f"vimai {name}" not in MANUAL] == []


def test_every_key_has_a_tag():
    plugs = re.findall(r"<Plug>\(vimai-([\w-]+)\)", SCRIPT)
    rows = re.findall(r"\['([a-z-]+)', '[^']+', '(?:call |AI)", SCRIPT)
    assert tags(r"<Plug>.*") == {f"<Plug>(vimai-{name})" for name in plugs + rows}


def test_every_setting_has_a_tag():
    in_script = re.findall(r"get\(g:, 'vimai_(\w+)'", SCRIPT)
    assert tags(r"g:\w+") == {f"g:vimai_{name}" for name in (*NAMES, *in_script)}
    assert tags(r"[A-Z_]+") == set(map(variable, NAMES))


@pytest.mark.parametrize(
    "name", [n for n in NAMES if getattr(Settings(), n) and "question" not in n]
)
def test_a_settings_default_is_the_one_in_the_code(name):
    default = getattr(Settings(), name)
    entry = " ".join(MANUAL.partition(f"*g:vimai_{name}*")[2].partition("\n\n")[0].split())
    assert f"Default: {1 if default is True else shown(name, default)}" in entry


def test_links_lead_somewhere_and_lines_fit():
    assert len(TAGS) == len(set(TAGS))
    assert set(re.findall(r"\|((?::AI|g:vimai|vimai|VIMAI)[^\s|]*)\|", MANUAL)) <= set(TAGS)
    assert [
        page for page in re.findall(r"docs/[\w-]+\.md", MANUAL) if not (CHECKOUT / page).exists()
    ] == []
    assert [
        line for line in MANUAL.splitlines() if len(line.expandtabs().replace("|", "")) > 78
    ] == []


def test_the_example_env_names_only_real_settings():
    named = re.findall(r"(?m)^(?:# )?([A-Z_]+)=", (CHECKOUT / ".env.example").read_text())
    assert "OPENAI_BASE_URL" in named
    assert set(named) <= set(map(variable, NAMES))
