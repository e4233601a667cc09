"""The one error that users are shown."""


class InputError(ValueError):
    """A user's mistake. The message names the place, then the cause, then the mend.

    For example: ``sales.csv, line 14: "12 kg" is not a number. Mend it, or leave the cell blank.``
    """
