"""The error that users can fix themselves."""

OUT_OF_MEMORY = "This ran out of memory. Use fewer rows or columns, a smaller model, or a larger machine."


class InputError(ValueError):
    """A bad file, param or server. Commands and stages print the message alone, with no traceback."""
