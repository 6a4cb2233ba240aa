from pathlib import Path

import pytest

from vimai.code.root import MANIFESTS, find_root, relative


@pytest.mark.parametrize("marker", [".git/HEAD", ".git", ".hg/requires", ".svn/wc.db"])
def test_a_repository_wins_over_a_nearer_manifest(machine, marker):
    machine.write(marker, "")
    machine.write("web/package.json", "{}")
    assert find_root(machine.write("web/src/app.js", "")) == machine.project


def test_the_nearest_repository_wins(machine):
    machine.write(".git/HEAD", "")
    machine.write("lib/.git", "gitdir: ../.git/modules/lib")
    assert find_root(machine.project / "lib/new/unwritten.c") == machine.project / "lib"


@pytest.mark.parametrize("manifest", MANIFESTS)
def test_without_a_repository_the_nearest_manifest_is_the_root(machine, manifest):
    machine.write("Makefile", "")
    machine.write(f"part/{manifest}", "")
    assert find_root(machine.write("part/src/a.txt", "")) == machine.project / "part"
    assert find_root(machine.project / "part") == machine.project / "part"


def test_a_lone_file_has_its_folder_for_a_root(machine):
    assert find_root(machine.write("notes/a.txt", "")) == machine.project / "notes"


def test_a_project_has_one_root_and_short_labels_through_a_link(machine):
    machine.write(".git/HEAD", "")
    machine.write("src/a.py", "")
    (machine.home / "work").symlink_to(machine.project)
    path = machine.home / "work/src/a.py"
    assert find_root(path) == machine.project
    assert relative(path, machine.project) == "src/a.py"


def test_a_path_outside_the_root_stays_readable(inside):
    assert relative(inside.home / ".vimrc", inside.project) == "~/.vimrc"
    assert relative(Path("/usr/include/a.h"), inside.project) == "/usr/include/a.h"
