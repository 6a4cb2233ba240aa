"""How soon an answer starts, and what the plugin costs when it is not in use."""

import re
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from bench import endpoint, samples
from bench.editor import TimedEditor, marker
from bench.lab import Lab
from bench.samples import QUESTION
from bench.table import Baseline, Row

KEY_SECONDS = 0.1
WARM_TARGET = 3.5


def warm(lab: Lab, name: str) -> Iterator[Row]:
    what, taken = "First word, warm", lab.warm_question(name).value
    yield Row(what, taken, lab.floor(name), WARM_TARGET)
    yield Row(what, taken, lab.langchain_relay(name))


def idle(lab: Lab) -> Iterator[Row]:
    """Each editor gives one sample, so they all wait together."""
    seconds = 0.2 if lab.quick else 60
    plugins = {name: [lab.warm(name) for _ in lab.rounds(3)] for name in lab.programs}
    floors = {
        name: [lab.warm(name, plugin="standard_relay") for _ in lab.rounds(3)]
        for name in lab.programs
    }
    before = {name: sum(each.child_seconds() for each in plugins[name]) for name in plugins}
    time.sleep(seconds)
    for name, editors in plugins.items():
        used = (sum(each.child_seconds() for each in editors) - before[name]) / len(editors)
        memory = max(sum(c.memory_info().rss for c in each.children()) for each in editors)
        yield Row(f"Idle server, CPU in {seconds} s", used * 1000, limit=0, editor=name)
        yield Row("Idle server, resident memory", memory / 1e6, limit=110, unit="MB", editor=name)
        what, taken = f"First word after {seconds} idle s", median(map(lab.first_word, editors))
        rested = Baseline("floor after as long", median(map(lab.first_word, floors[name])))
        yield Row(what, taken, lab.floor(name), WARM_TARGET, editor=name)
        yield Row(what, taken, rested, editor=name)


def references(lab: Lab, name: str) -> Iterator[Row]:
    lines = lab.size(5000)
    editor = lab.warm(name, lab.machine.write("large.py", samples.code(lines)))
    for each in ("one.py", "two.py", "three.py"):
        lab.machine.write(each, samples.code(300))
        editor.run(f"AIAdd {each}")
    times = []
    for number in lab.rounds(15):
        editor.type(f"{lines // 2 + number * samples.FUNCTION_LINES + 3}G")
        times.append(lab.first_word(editor, "AIAsk what does it return"))
    what = f"First word of `:AIAsk` in {lines:,} lines, three references"
    yield Row(what, median(times), lab.warm_question(name), 3)


def long_conversation(lab: Lab, name: str) -> Iterator[Row]:
    editor, turns = lab.warm(name), lab.size(100)
    for _ in range(turns - 2):
        lab.endpoint.script(endpoint.text([samples.PARAGRAPHS]))
        editor.run(f"AI {QUESTION}")
    taken = lab.median(15, lambda: lab.first_word(editor))
    yield Row(f"First word on turn {turns}", taken, lab.warm_question(name), 3)


def typed(lab: Lab, name: str) -> Iterator[Row]:
    question = QUESTION[:25]

    def once() -> float:
        with closing(lab.launch(name)) as editor:
            first = lab.short_answer()
            _start_by_typing(lab, editor, f"AI {question}")
            return editor.drawn(first)

    what = f"First question, {len(question)} characters typed"
    yield Row(what, lab.median(3, once), lab.floor(name), 4)


def mapped(lab: Lab, name: str) -> Iterator[Row]:
    def once() -> tuple[float, float]:
        with closing(lab.launch(name)) as editor:
            question, first = marker(), lab.short_answer()
            _start_by_mapping(editor, f"AI {QUESTION} {question}")
            return editor.drawn(question), editor.drawn(first)

    shown, answered = map(median, zip(*(once() for _ in lab.rounds(3)), strict=True))
    yield Row("First question by a mapping, on screen", shown, limit=50)
    yield Row("First question by a mapping, first word", answered, lab.langchain_import(), 1.1)


def autostart(lab: Lab, name: str) -> Iterator[Row]:
    def once() -> float:
        with closing(lab.launch(name, vimrc="let g:vimai_autostart = 1")) as editor:
            editor.until(editor.children)
            editor.rest()
            first = lab.short_answer()
            _start_by_mapping(editor, f"AI {QUESTION}")
            return editor.drawn(first)

    what = "First question by a mapping, with `g:vimai_autostart`"
    yield Row(what, lab.median(3, once), lab.floor(name), WARM_TARGET)


def slash(lab: Lab, name: str) -> Iterator[Row]:
    def once(command: str, says: str, *, typing: bool = False, importing: bool = False) -> float:
        with closing(lab.launch(name)) as editor:
            if importing:
                editor.press(":AI why")
                time.sleep(0.3)
                editor.escape()
            if typing:
                _start_by_typing(lab, editor, f"AI {command}")
            else:
                _start_by_mapping(editor, f"AI {command}")
            return editor.drawn(says)

    for command, says in {"/help": "commands", "/clear": "cleared", "/purge": "Purged"}.items():
        for how, typing in (("typed", True), ("by a mapping", False)):
            taken = median(once(command, says, typing=typing) for _ in lab.rounds(3))
            yield Row(f"`{command}` as the first command, {how}", taken, lab.python_start(), 5)
    taken = lab.median(3, lambda: once("/help", "commands", importing=True))
    yield Row("`/help` while LangChain is imported", taken, lab.python_start(), 5)


def startup(lab: Lab, name: str) -> Iterator[Row]:
    times, processes = [], 0
    # The columns are the clock, the time with all that the file sources, and its own time.
    entry = re.compile(r"([\d.]+) +[\d.]+: sourcing .*/plugin/vimai\.vim")
    for _ in lab.rounds(7):
        log = lab.machine.write("startup.log", "")
        with closing(lab.launch(name, "--startuptime", log)) as editor:
            times.append(float(editor.until(lambda log=log: entry.search(log.read_text()))[1]))
            processes += len(editor.children())
    yield Row("The plugin at editor start", median(times), limit=0.3)
    yield Row("Processes at editor start", processes, limit=0, unit="")


def _start_by_typing(lab: Lab, editor: TimedEditor, command: str) -> None:
    for key in f":{command}":
        editor.press(key)
        time.sleep(0 if lab.quick else KEY_SECONDS)
    editor.start("\r")


def _start_by_mapping(editor: TimedEditor, command: str) -> None:
    editor.run(f"nnoremap S <Cmd>{command}<CR>")
    time.sleep(0.02)
    editor.start("S")
