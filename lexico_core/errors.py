"""The error whose message is written for the person who brought the data."""


class InputError(ValueError):
    """A file or a choice cannot be used. The message names the cause and what to do, in plain text."""
