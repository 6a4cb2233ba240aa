"""The benchmark runs. Its figures are not judged here."""

import subprocess
import sys

import pytest

from bench.__main__ import NAMES
from bench.table import Baseline, Row
from tests.support.machine import CHECKOUT


def bench(*arguments):
    command = [sys.executable, "-m", "bench", *arguments]
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, encoding="utf-8")


def measured(*arguments):
    """The name and the editor of each row."""
    done = bench("--quick", *arguments)
    assert done.returncode == 0, done.stderr
    rows = [line.split("|") for line in done.stdout.splitlines()[4:]]
    return {(cells[1].strip(), cells[3].strip()) for cells in rows}


@pytest.mark.e2e
@pytest.mark.timeout(600)
def test_a_quick_run_measures_everything_in_both_editors():
    rows = measured()
    assert {name for name, _ in rows} == set(NAMES)
    in_vim, in_neovim = ({name for name, editor in rows if editor == e} for e in ("vim", "nvim"))
    assert "warm" in in_vim
    assert in_vim == in_neovim


def test_rows_are_picked_by_name_and_editor():
    assert measured("warm", "cli-help", "--editor", "vim") == {("warm", "vim"), ("cli-help", "")}


def test_an_unknown_name_is_refused_with_the_choices():
    done = bench("tepid")
    assert done.returncode == 2
    assert "nothing is named tepid: choose from warm," in done.stderr


@pytest.mark.parametrize(
    ("value", "floor", "result"), [(4, 2, "met"), (3, 1, "met"), (4, 1, "**missed**")]
)
def test_a_target_is_met_by_its_ratio_or_by_its_limit(value, floor, result):
    line = Row("Echo", value, Baseline("floor", floor), times=2, limit=3).line("echo")
    assert line.endswith(f"| ≤ 2× or ≤ 3 ms | {result} |")
