"""Nothing is lost: kills at random moments, and many editors in one conversation."""

import json
import operator
import random
import time
from collections import Counter
from collections.abc import Callable, Iterable

import psutil

from tests.support.editor import Editor
from tests.support.endpoint import Endpoint
from tests.support.machine import Machine
from tests.support.wait import has_ended, until

# Asks `g:left` questions, one after another, and notes how the window shows each one's end.
_ASKER = r"""
let [g:left, g:asked] = [0, 0]
function! Ask(timer) abort
  if g:left > 0 && !vimai#busy()
    let [g:left, g:asked] += [-1, 1]
    execute 'AI' printf('q%d-%d', getpid(), g:asked)
  endif
endfunction
function! Note() abort
  let last = getbufline(bufnr('AI Response'), '$')[0]
  call writefile([printf('q%d-%d %s', getpid(), g:asked, last)], $HOME .. '/shown' .. getpid(), 'a')
endfunction
autocmd User VimaiAnswerEnd call Note()
call timer_start(1, 'Ask', {'repeat': -1})
"""


def kills(
    launch: Callable[..., Editor], endpoint: Endpoint, machine: Machine, seeds: Iterable[int]
) -> dict[str, int]:
    """For each seed, kill the server and then its editor, while answers arrive without a pause."""
    found = Counter(done=0, lost=0, outlived=0)
    for seed in seeds:
        found.update(_kill_both(launch(vimrc=_ASKER), endpoint, machine, random.Random(seed)))
    return dict(found)


def crowd(
    launch: Callable[..., Editor],
    endpoint: Endpoint,
    machine: Machine,
    editors: int,
    questions: int,
) -> dict[str, int]:
    """All the editors ask their questions at once, in one project's conversation."""
    machine.env["VIMAI_SESSION"] = "project"
    _script(endpoint, editors * questions)
    running = [launch(vimrc=_ASKER) for _ in range(editors)]
    for editor in running:
        editor.eval(f"execute('let g:left = {questions}')")
    until(lambda: not any(e.eval("g:left || vimai#busy()") for e in running), seconds=600)
    shown, saved = [_done(editor) for editor in running], _saved(machine)
    in_order = [[turn for turn in saved if turn.startswith(f"q{e.pid}-")] for e in running]
    return {
        "done": sum(map(len, shown)),
        "saved": len(saved),
        "files": len(machine.sessions()),
        "editors with a turn lost or mixed up": sum(map(operator.ne, shown, in_order)),
    }


def _kill_both(
    editor: Editor, endpoint: Endpoint, machine: Machine, dice: random.Random
) -> dict[str, int]:
    _script(endpoint, 2000)
    editor.eval("execute('let g:left = 1000')")
    until(lambda: _done(editor))
    time.sleep(dice.uniform(0, 0.1))
    (first,) = editor.servers()
    first.kill()
    until(lambda: has_ended(first))
    # A turn that was on its way may still arrive. The next is the new server's.
    before = len(_done(editor))
    until(lambda: len(_done(editor)) > before + 1)
    time.sleep(dice.uniform(0, 0.1))
    family = psutil.Process(editor.pid).children(recursive=True)
    psutil.Process(editor.pid).kill()
    deadline = time.monotonic() + 10
    until(lambda: all(map(has_ended, family)) or time.monotonic() > deadline)
    outlived = [member for member in family if not has_ended(member)]
    for member in outlived:
        member.kill()
    done, saved = _done(editor), _saved(machine)
    for path in machine.sessions():
        path.unlink()
    return {"done": len(done), "lost": len(set(done) - set(saved)), "outlived": len(outlived)}


def _script(endpoint: Endpoint, count: int) -> None:
    endpoint.replies.clear()
    endpoint.requests.clear()
    for number in range(count):
        endpoint.reply("Reply ", str(number), " is whole.")


def _done(editor: Editor) -> list[str]:
    path = editor.machine.home / f"shown{editor.pid}"
    lines = path.read_text().splitlines() if path.exists() else []
    return [line for line in lines if line.endswith(" is whole.")]


def _saved(machine: Machine) -> list[str]:
    """Raises if a file does not open."""
    turns = (turn for path in machine.sessions() for turn in json.loads(path.read_bytes())["turns"])
    return [" ".join([t["question"], *(part["text"] for part in t["parts"])]) for t in turns]
