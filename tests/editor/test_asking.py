import pytest

from tests.support.editor import CTRL_W, ESC
from tests.support.endpoint import Gate, delta, error


def test_an_answer_streams_into_a_read_only_split_on_the_right(editor, endpoint):
    endpoint.reply("A macro ", gate := Gate(), "replays keys.")
    editor.ex("AI What is a Vim macro?")
    editor.see("A macro")
    editor.see("test-model | streaming")
    assert editor.windows == ["", "[AI Response]"]
    assert editor.eval("winnr()") == 1
    assert editor.eval("winlayout()[0]") == "row"
    assert editor.eval("[getwinvar(2, '&buftype'), getwinvar(2, '&modifiable')]") == ["nofile", 0]
    gate.set()
    editor.see("A macro replays keys.")
    editor.see("test-model | 42 tokens")
    assert editor.answer == "▌ What is a Vim macro?\n\nA macro replays keys."
