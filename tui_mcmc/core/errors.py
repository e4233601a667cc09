"""The one error that users are shown."""


class InputError(ValueError):
    """A user's mistake. The message names the place, then the cause, then the mend.

    For example: ``sales.csv, line 14: "12 kg" is not a number. Mend it, or leave the cell blank.``
    """


def cannot_read(name: str, error: OSError) -> InputError:
    return InputError(f"{name}: it cannot be read ({error.strerror or error}). Check the path.")
