"""Where this user's editors listen."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from vimai.editor.transport import SHARE_PREFIX


def folders() -> tuple[Path, Path]:
    """The runtime folder, which may not exist, and the temp folder."""
    runtime = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.geteuid()}"
    return Path(runtime), Path(os.environ.get("TMPDIR") or "/tmp")


def addresses() -> list[str]:
    """This user's sockets that are named as an editor's. Some may be dead."""
    if os.name != "posix":
        return []
    runtime, temp = folders()
    places = {str(runtime)}
    for base in (runtime, temp):
        # Neovim 0.7 has TEMP/nvimXXXXXX/0. Later ones have NAME.PID.0 in the runtime folder, or
        # else in TEMP/nvim.USER/XXXXXX, where NAME is $NVIM_APPNAME.
        for each in _own(base, stat.S_IFDIR, ("nvim", SHARE_PREFIX)):
            places |= {each.path, *(inner.path for inner in _own(each.path, stat.S_IFDIR))}
    sockets = (each for place in places for each in _own(place, stat.S_IFSOCK))
    return sorted(each.path for each in sockets if _is_editor(each.name))


def _is_editor(name: str) -> bool:
    *front, last = name.split(".")
    is_neovim = last == "0" and (not front or front[-1].isdigit())
    return is_neovim or name.startswith(SHARE_PREFIX)


def _own(folder: Path | str, kind: int, starts: tuple[str, ...] = ("",)) -> list[os.DirEntry[str]]:
    """Links and other users' entries are left out: anyone can plant those in a temp folder."""
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in (each for each in entries if each.name.startswith(starts)):
            with suppress(OSError):
                status = entry.stat(follow_symlinks=False)
                if stat.S_IFMT(status.st_mode) == kind and status.st_uid == os.geteuid():
                    found.append(entry)
    return found
