"""The error that users are meant to read."""


class InputError(ValueError):
    """A parameter, model or log cannot be used. The message is one line that names the cause."""
