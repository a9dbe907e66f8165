"""The one exception that stands for a problem which the user can put right."""


class InputError(ValueError):
    """Bad input. The message is one line: the file or value, the cause, and what to do."""
