"""Keep the libraries from obeying variables that were set for the user's own programs.

They would send headers to any host, trace to a second server, print requests, or refuse to work.
"""

import os
import re

_READ_BY_LIBRARIES = re.compile(r"(OPENAI|LANGCHAIN|LANGSMITH)_(.*)")
# vimai's own settings, those that say whose account it is, and those that keep data back.
_KEPT = re.compile(
    r"API_KEY|BASE_URL|MODEL|PROJECT|ENDPOINT|ORG_ID|PROJECT_ID|WORKSPACE_ID|HIDE_\w+"
)
# Without both, LangSmith sends from threads that Python waits for at exit.
_FORCED = {"LANGSMITH_USE_DAEMON": "true", "LANGSMITH_DISABLE_RUN_COMPRESSION": "true"}

_done = False


def shield() -> None:
    """Change `os.environ` alone. Runners inherit the process's own environment, which stays."""
    global _done
    if _done:
        return
    _done, real = True, dict(os.environ)
    for name in real:
        if (match := _READ_BY_LIBRARIES.fullmatch(name)) and not _KEPT.fullmatch(match[2]):
            del os.environ[name]
    os.environ.update(_FORCED)
    for name in _FORCED:
        os.unsetenv(name)
    for name, value in real.items():
        if name in _FORCED or name not in os.environ:
            os.putenv(name, value)
