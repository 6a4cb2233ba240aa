"""Which conversation a question belongs to: the editor's, the project's, or a fresh one."""

from contextlib import suppress
from pathlib import Path

from vimai import files
from vimai.chat import archive, leases, projects
from vimai.chat.conversation import Conversation
from vimai.chat.turn import Turn
from vimai.config import Settings
from vimai.errors import VimaiError


class Sessions:
    def __init__(self, owner: int, path: Path | None = None, *, pinned: bool = False) -> None:
        """`path` is the file to go on with. If `pinned`, it serves whatever the mode."""
        self.owner = owner
        self.latest: Conversation | None = None
        self._start = path
        self._pinned = pinned
        self._projects = projects.ProjectMap()
        self._by_root: dict[Path, Conversation] = {}
        self._leased: set[Path] = set()

    @property
    def path(self) -> Path | None:
        return self.latest.path if self.latest else self._start

    def current(self, root: Path, settings: Settings, *, continuing: bool = True) -> Conversation:
        """The conversation for `root`. Only `question` mode asks whether one is `continuing`."""
        if self._is_shared(settings):
            path, known = self._projects.find(root, settings), self._by_root.get(root)
            self.latest = (
                known if known and known.path == path else self._open(root, path, settings)
            )
            self._by_root[root] = self.latest
        elif settings.session == "question" and not (continuing or self._pinned):
            self.latest = self._open(root, None, settings)
        elif self.latest is None:
            self.latest = self._open(root, self._start, settings)
        self._lease()
        return self.latest

    def save(
        self,
        conversation: Conversation,
        root: Path,
        settings: Settings,
        add: Turn | None = None,
        drop: str = "",
    ) -> str:
        """See `Conversation.change`."""

        def enter_in_map() -> None:
            if conversation.path:
                self._projects.touch(root, conversation.path, settings)
            else:
                # Another editor may have begun this project's conversation since the question.
                conversation.path = self._projects.find(root, settings)
                self._projects.set(root, conversation.destination(), settings)

        if self._is_shared(settings):
            note = conversation.change(add, drop, enter_in_map)
        else:
            note = conversation.change(add, drop)
        self._lease()
        return note

    def switch(self, root: Path, settings: Settings, path: Path | None = None) -> Conversation:
        """Go on with the conversation in `path`, or with a new one."""
        self._pinned = False
        if self._is_shared(settings):
            try:
                with files.locked("sessions"):
                    self._projects.set(root, path, settings)
            except OSError as error:
                raise VimaiError(
                    f"cannot save {projects.path()}: {error.strerror or error}"
                ) from error
        self.latest = self._open(root, path, settings)
        self._by_root = {**self._by_root, root: self.latest} if self._is_shared(settings) else {}
        self._lease()
        return self.latest

    def _is_shared(self, settings: Settings) -> bool:
        return settings.session == "project" and not self._pinned

    def _open(self, root: Path, path: Path | None, settings: Settings) -> Conversation:
        folder = None if self._pinned else archive.folder(settings)
        return Conversation(root, path=path, folder=folder, owner=self.owner)

    def _lease(self) -> None:
        held = {each.path for each in (self.latest, *self._by_root.values()) if each and each.path}
        if held != self._leased:
            self._leased = held
            # A state folder that cannot be written is reported when the turn is saved.
            with suppress(OSError):
                leases.hold(self.owner, held)
