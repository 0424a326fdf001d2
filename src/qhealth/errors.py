"""The error that users can fix themselves."""


class InputError(ValueError):
    """A bad file, param or server. Commands and stages print the message alone, with no traceback."""
