"""The English that `decision.py` looks for.

It is plain text, with `|` between phrases: compiling patterns would take the prompt hook too long.
Apostrophes are spaces, every number is 0, and text in backticks is the word `_`.
"""

_TIMES = "morning|afternoon|evening|week|weekend|month|year|days|time|summer|winter|spring|session"

# Words that point at something, unless one of the listed words follows.
POINTERS = {
    "this": f"{_TIMES}|keyword|way|project|repo|repository|codebase|monorepo|package|app"
    "|chat|conversation|answer|explanation|helps|helped|worked|works|makes|binding|point in time",
    "these": _TIMES,
    "here": "is|are|s|document|documents|doc|docs|string|strings|goes",
}
# With one of these, a pointer is only a manner of speaking, or points at an earlier answer.
TALK = (
    "thanks|thank you|thx|cheers|dumb question|stupid question|silly question|basic question"
    "|noob question|beginner question|beginner here|newbie here|noob here|dev here|user here|new to"
    "|new here|you said|you gave|you wrote|you listed|you suggested|you suggest|you mentioned"
    "|you showed|you just|you mean|you use|you used|your answer|your example|your last|your first"
    "|your second|your third|your previous|your explanation|your solution|your suggestion"
    "|your snippet|your version|your code|in general|generally|usually|typically|i ve heard"
    "|i keep hearing|i keep forgetting|i always forget|off topic|unrelated|of yours|go from here"
    "|click here|the this|above the fold"
)
# These can only mean what is on the user's screen.
OWN = (
    "my cursor|my selection|my screen|my split|my splits|my buffer|my buffers|my gutter"
    "|my current line|my current file|my current buffer|my current function|my open|my quickfix"
    "|in my editor|i selected|i ve selected|i have selected|i highlighted|i ve highlighted"
    "|i have highlighted|i marked|i ve marked|have open|got open|i have up|i ve got up"
    "|i just opened|i m editing|i am editing|i m viewing|i m looking at|i am looking at"
    "|am i looking at|i m hovering|i m staring at|i just wrote|i just typed|i just added"
    "|i just pasted|i just changed|i pasted|file am i|line am i|function am i|other window"
    "|other split|other buffer|other pane|other tab|left split|right split|left window|right window"
    "|left pane|right pane|top split|bottom split|terminal split|lines up|lines down|on line 0"
    "|at line 0|is line 0|does line 0|lines 0|complaining|complain about|yelling|squiggle|squiggles"
    "|squiggly|underlined|flagged|greyed out|grayed out|unsaved changes|bottom window|top window"
    "|further down|further up|folded|still unsaved|i have so far|i ve written|i have written"
    "|where i stopped|where i left off|in front of me|two splits|both splits|both windows"
    "|both buffers|mad about|angry about|unhappy about|upset about|0 errors|0 warnings"
    "|0 diagnostics|i just extracted|i just made|i just edited|before i save|i m staring"
    "|been staring"
)
# The same, after a piece of code: "the function I'm in", but not "I'm on Ubuntu".
WHERE_I_AM = "i m on|i m in|i am on|i am in|i m at|i m inside|i m writing|i m working on|i started"
# These name a part of the editor, which a question about Vim itself does too.
PARTS = (
    "the cursor|under cursor|at cursor|the selection|visual selection|current selection"
    "|selection to|selection into|selected|highlighted|quickfix|qf|location list|loclist|diagnostic"
    "|diagnostics|current file|current buffer|current line|current function|current method"
    "|current class|current window|current block|active file|active buffer|open file|open files"
    "|open buffers|the buffer|on screen|onscreen|on the screen|visible|lint errors|lsp errors"
    "|line 0|gutter|floating window|popup|vimdiff|enclosing|surrounding|above|below|next line"
    "|previous line|am i missing|am i passing|am i forgetting|did i miss|i forgot to|the linter"
    "|anywhere in|wrong with my|the author|if _ is|if _ was|if _ were|type is _|type does _"
    "|is _ used|is _ ever|is _ unused|off by one|errors left|right before the|right after the"
    "|the next one|rows have"
)
# What a piece of code is called. "The loop" or "my loop", with none named, is the one in view.
CODE = (
    "annotation|annotations|argument|arguments|args|arms|assert|assertion|assertions|assignment"
    "|block|body|brace|braces|bracket|brackets|branches|bug|bugs|call|calls|callback|case|cases"
    "|cast|check|class|clause|closure|code|comment|comments|component|condition|conditional"
    "|conflict|conflicts|constant|constructor|declaration|decorator|definition|docstring|docstrings"
    "|duplication|else|enum|error|errors|expression|fields|file|fn|formatting|func|function"
    "|functions|goroutine|handler|helper|hook|hunk|if|ifs|implementation|import|imports|indentation"
    "|interface|lambda|line|lines|literal|logic|loop|loops|method|methods|numbers|paragraph|param"
    "|parameter|parameters|params|parens|query|recursion|regex|return|script|sentence|signature"
    "|statement|statements|struct|switch|ternary|test|tests|todo|todos|typo|typos|unwrap|unwraps"
    "|variable|variables|warning|warnings|cell|config|diff|draft|heading|headings|intro|join|macro"
    "|markup|migration|nesting|output|pointer|section|sql|stub|yaml|asserts|guard|constants|types"
    "|names|messages|part|array|list|dict|object|field|flags|pattern|selector|template"
    "|closing"
)
# These end the words that go with a "the".
JOINTS = "a|an|and|are|as|between|for|from|in|is|of|on|or|that|to|when|with"
# After a piece of code, these say which one it is, so that it need not be the one in view.
NAMING = (
    "_|of|for a|to get|to check|to list|to find|keyword|operator|between|in a|in an|length|size"
    "|limit|number|syntax|called a"
)
# A request that starts with one of these, and names nothing, is about what is in view.
EDITS = (
    "add|align|annotate|clean|comment|complete|convert|debug|dedupe|document|extract|fill|finish"
    "|fix|format|inline|optimise|optimize|proofread|refactor|reformat|remove|rename|reorder|replace"
    "|review|rewrite|simplify|sort|split|tidy|vectorize|vectorise|wrap|break|bump|change|check|drop"
    "|implement|make|merge|move|port|pull|put|reword|shorten|swap|translate|turn"
)
POLITE = "please|pls|can|could|would|you|u|ok|okay|now|hey|just"
# A tool that is said to have an opinion has shown it in the editor.
LINTERS = (
    "clangd|clippy|eslint|flake8|gopls|lsp|mypy|pylint|pyright|rubocop|ruff|shellcheck|tsc|tsserver"
    "|analyzer|checker|compiler|linter"
)
OPINIONS = (
    "angry|complain|flag|flags|hate|hates|mad|reject|rejects|say|saying|says|think|thinks|want"
)
# A question about how a thing is done, or what it is.
GENERAL = (
    "how do i|how do you|how can i|how to|how would i|how should i|how can a|how does a|how do a"
    "|way to|what is a|what s a|whats a|what is an|what s an|in vim|in neovim|in nvim|can vim"
    "|does vim|does neovim|vimscript|vim script|command to|command for|shortcut|keybinding|keymap"
    "|key to|mapping to|a key|a mapping|a command|a plugin|lua api|function that|script that"
    "|difference between|vs|versus|write a|selection sort|motion to|in javascript|in js|in bash"
    "|in python|in css|in java|in sql|in tmux|tmux|on linux|on macos|on windows"
    "|what is the quickfix list|what is the location list|in pep|in pep8|is it normal|in c|in rust"
    "|in go|in git"
)
# Such a question is not general when it is about one of these.
WORK = (
    "fix|resolve|refactor|simplify|improve|rewrite|test|speed up|get rid of|faster|optimize"
    "|optimise|silence|better name|good name|idiomatic|avoid|selected code|selected query"
    "|selected function|highlighted code|docstring|example for|now do|now make|now add"
)

PROJECT = (
    "this project|the project|my project|whole project|this repo|the repo|my repo|this repository"
    "|the repository|my repository|codebase|monorepo|this package|this app|my app|the app|my code"
    "|our|are we|do we use|do we have|do we do|where do we|how do we|my changes|my branch|the code"
    "|the tests|test suite|the readme|makefile have|the makefile|which file|which files"
    "|which module|which modules|which tests|which migration|what classes|which classes|callers of"
    "|usages of|who calls|grep for|entry point|directory structure|folder structure|anywhere"
    "|this branch|every place|everywhere|every caller|is there already|existing ones"
    "|existing convention|folder layout|ci job|for us"
)
WHERE = "where is|where are|where s|wheres|where does|wher is|where should"
DONE_THERE = (
    "defined|declared|called|used|handled|implemented|set|configured|registered|stored|created"
    "|loaded|come from|kept|live|register|located|built"
)
EXTENSIONS = (
    "c|cc|cfg|cpp|cs|css|ex|go|h|hpp|hs|html|ini|java|js|json|jsx|kt|lock|lua|md|php|prisma|py|rb"
    "|rs|rst|scala|sh|sql|svelte|swift|tf|toml|ts|tsx|txt|vim|vue|xml|yaml|yml|zig"
)
NOT_FILES = "node.js|vue.js|next.js|nuxt.js|react.js|express.js|three.js|d3.js|chart.js|__init__.py"
