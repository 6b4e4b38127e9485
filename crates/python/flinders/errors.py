"""What flinders raises and warns of."""


class Error(Exception):
    """The base of every error of flinders."""


class UsageError(Error, ValueError):
    """An argument is wrong: its value, its shape or its name."""


class FileError(Error, OSError):
    """A file can't be read or written, or is damaged."""


class JobError(Error):
    """The work can't be done with this input, or is over a limit."""


class NoteWarning(UserWarning):
    """What the command prints as a note. `code` is stable."""

    def __init__(self, text: str, code: str = "") -> None:
        super().__init__(text)
        self.code = code
