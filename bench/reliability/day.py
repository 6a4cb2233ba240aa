"""A long day: what the server and the editor hold, early on and after many questions."""

from collections.abc import Callable, Sequence

import psutil

from tests.support.editor import Editor
from tests.support.endpoint import DROP, Endpoint, Gate, calls, error
from tests.support.machine import Machine

ANSWER = "Some words, and `code`:\n\n```python\nx = 1\n```\n" * 20

# Neither editor can list its listeners, so they are counted as they are added.
_COUNTING = """
let g:listeners = 0
if has('nvim')
  lua local attach = vim.api.nvim_buf_attach; vim.api.nvim_buf_attach = function(...)
        \\ vim.g.listeners = vim.g.listeners + 1; return attach(...) end
endif
function! Listeners() abort
  if has('nvim')
    return g:listeners
  endif
  let id = listener_add({-> 0})
  call listener_remove(id)
  let g:listeners += 1
  return id - g:listeners
endfunction
"""

# A command, and the endpoint's replies to it. One with a Gate is cancelled.
_ROUND: list[tuple[str, list[list[object]]]] = [
    ("AI a plain question", [[ANSWER]]),
    ("1,2AI about these lines", [[calls(("grep", {"pattern": "x"}))], [ANSWER]]),
    ("AI never mind", [["Holding", Gate()]]),
    ("AI refused", [[error(401, "no")]]),
    ("AIAsk about this function", [[calls(("read_file", {"path": "app.py"}))], [ANSWER]]),
    ("AI cut off", [["Half", DROP]]),
    ("AI @echo a runner", []),
    ("1,2AI failing", [[error(400, "no")]]),
    ("AI! an aside", [[ANSWER]]),
    ("AI explain this file", [[ANSWER]]),
]


def run(
    launch: Callable[..., Editor], endpoint: Endpoint, machine: Machine, early: int, late: int
) -> list[dict[str, float]]:
    """The gauges after `early` and `late` questions. A conversation lasts up to 50 of them."""
    machine.env["VIMAI_EXTERNAL_AGENTS_DIR"] = str(machine.root / "agents")
    machine.script(machine.root / "agents/echo/run-agent", 'cat "$2"')
    editor = launch(machine.write("app.py", "def f():\n    x = 1\n"), vimrc=_COUNTING)
    gauges = []
    for number in range(1, late + 1):
        _ask(editor, endpoint, *_ROUND[number % len(_ROUND)])
        if number % 50 == 0 or number in (early, late):
            editor.ask("AI /clear")
            # An editor does this when it is idle, which this one never is.
            editor.ex("call garbagecollect()")
            endpoint.requests.clear()
        if number in (early, late):
            gauges.append(_gauges(editor))
    return gauges


def _ask(
    editor: Editor, endpoint: Endpoint, command: str, replies: Sequence[Sequence[object]]
) -> None:
    endpoint.replies.extend(replies)
    editor.ex(command)
    if replies and isinstance(replies[0][-1], Gate):
        editor.until(lambda: editor.answer.endswith("Holding"))
        editor.ex("AICancel")
    editor.settle()
    assert not endpoint.replies, editor.answer


def _gauges(editor: Editor) -> dict[str, float]:
    (server,) = editor.servers()
    return {
        "server pid": server.pid,
        "server MiB": round(server.memory_info().rss / 2**20, 1),
        "server descriptors": server.num_fds(),
        "server threads": server.num_threads(),
        "server children": len(server.children()),
        "editor MiB": round(psutil.Process(editor.pid).memory_info().rss / 2**20, 1),
        "timers": editor.eval("len(timer_info())"),
        "buffers": editor.eval("len(getbufinfo())"),
        "autocommand lines": editor.eval("len(split(execute('autocmd'), nr2char(10)))"),
        "listeners": editor.eval("Listeners()"),
    }
