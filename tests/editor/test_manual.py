import asyncio

import pytest

from tests.support.editor import ESC, literal
from vimai.editor import helptext, manual
from vimai.errors import ToolError


def use(editor, name, argument):
    async def ask(method, request):
        return editor.eval(f"vimai#{method}#query({literal(request)})")

    tool = next(each for each in manual.tools(ask) if each.name == name)
    return asyncio.run(tool.run(argument))


def test_a_tag_is_found_however_it_is_spelled(launch):
    editor = launch()
    for query, tag in {
        "textwidth": "'textwidth'",
        "'noexpandtab'": "'noexpandtab'",
        ":s": ":s",
        ":help :sort!": ":sort",
        "<C-w>": "CTRL-W",
        "Ctrl-w v": "CTRL-W_v",
        "i_<C-x><C-o>": "i_CTRL-X_CTRL-O",
        "|matchstr(a, b)|": "matchstr()",
        "*": "star",
        "g*": "gstar",
        "bufwritepre": "BufWritePre",
    }.items():
        assert use(editor, "vim_help", query).startswith(f"|{tag}| in "), query
    entry = use(editor, "vim_help", "textwidth")
    assert "Maximum width of text that is being inserted" in entry
    assert "*'tildeop'*" not in entry


def test_a_tag_that_does_not_exist_is_said_not_to(launch):
    editor = launch()
    answer = use(editor, "vim_help", "textwidht")
    assert answer.startswith("There is no help tag textwidht.\n\nSimilar tags: 'textwidth'")
    assert answer.endswith("does not mention it.")
    common = use(editor, "vim_help", "of the")
    assert f"[Cut at {helptext.MAX_HITS} of " in common
    assert len(common) < 10_000


def test_the_help_of_a_plugin_with_no_tags_file_is_searched(launch, machine):
    text = "*frob.txt*\n\n\t*:Frobnicate*\n:Frobnicate\tPolishes each wombat in the buffer.\n"
    folder = machine.write(machine.home / "my plügin/doc/frob.txt", text).parent
    (folder / "linked.txt").symlink_to(machine.write(".env", "wombat polishes LEAK"))
    editor = launch(vimrc=f"let &runtimepath ..= ',' .. {literal(str(folder.parent))}")
    assert "Polishes each wombat" in use(editor, "vim_help", "Frobnicate")
    assert use(editor, "vim_help", "wombat polishes").endswith(
        "In the text:\n|:Frobnicate| :Frobnicate Polishes each wombat in the buffer."
    )


def test_an_option_is_reported_for_the_code_window(launch, machine):
    script = machine.write("local.vim", "\nsetlocal textwidth=61\n")
    editor = launch("a.txt", vimrc="set textwidth=72")
    editor.ex(f"source {script}")
    editor.ex("new")
    editor.ex("setlocal buftype=nofile textwidth=5 | let b:vimai = 1")
    for name in ("textwidth", "'tw'", "&l:tw"):
        _, here, everywhere = use(editor, "vim_state", name).split("\n")
        assert here == f"In the code window: textwidth=61 (Last set from {script} line 2)"
        assert everywhere.startswith("Global value: textwidth=72 (Last set from ")


def test_a_key_s_mappings_are_reported_with_their_origin(launch, machine):
    lines = [
        "let g:mapleader = ' '",
        "nnoremap <Leader>q :quit<CR>",
        "nmap <buffer> <Leader>q :close<CR>",
        "inoremap <expr> <C-G>z 'z'",
    ]
    script = machine.write("keys.vim", "\n".join(lines))
    editor = launch("a.txt")
    editor.ex(f"source {script}")
    for keys in ("<leader>q", "<Space>q", " q"):
        assert use(editor, "vim_state", keys).split("\n")[1:] == [
            f"nmap <buffer> <Space>q :close<CR> (Last set from {script} line 3)",
            f"nnoremap <Space>q :quit<CR> (Last set from {script} line 2)",
        ]
    assert "inoremap <expr> <C-G>z 'z'" in use(editor, "vim_state", "CTRL-G")
    assert "neither an option" in use(editor, "vim_state", "<Leader>Q")
    if editor.is_nvim:
        editor.ex("lua vim.keymap.set('n', 'gz', function() end, {desc = 'Zap'})")
        assert "gz (a Lua function) (Zap)" in use(editor, "vim_state", "gz")


def test_what_the_model_wrote_is_never_run(launch):
    editor = launch()
    for text in (
        "tw|let g:ran=1",
        "tw=9 ai",
        "tw? |let g:ran=1",
        "`=execute('let g:ran=1')`",
        "all",
    ):
        assert "neither an option" in use(editor, "vim_state", text)
        use(editor, "vim_help", text)
    assert editor.eval("[exists('g:ran'), &textwidth]") == [0, 0]
    for text in ("key", "&key", "'key'", "tw\nlet g:ran=1", "", "x" * 1000):
        with pytest.raises(ToolError):
            use(editor, "vim_state", text)
    assert editor.eval("vimai#manual#query({'what': 'option', 'name': 'key'})") == {}


@pytest.mark.parametrize("keys", ["vl", "Aon\x0e", "/tw", "q/", "d"])
def test_asking_changes_nothing_in_any_mode(launch, machine, keys):
    editor = launch(machine.write("a.txt", "one two\n"), vimrc="set textwidth=72")
    editor.ex("new")
    editor.ex("setlocal buftype=nofile | let b:vimai = 1 | call setline(1, 'one only ')")
    state = "[mode(1), win_getid(), getcurpos(), getpos('v'), getcmdline(), getline(1, '$'), @/]"
    editor.press(keys) if keys == "d" else editor.type(keys)
    editor.until(lambda: keys != "d" or editor.eval("mode(1)") == "no")
    before = editor.eval(state)
    assert "textwidth=72" in use(editor, "vim_state", "textwidth")
    assert editor.eval(state) == before
    editor.type(ESC)
