"""The error whose message is written for the person who brought the data."""


class InputError(ValueError):
    """A file or a choice cannot be used. The message names the cause and what to do, in plain text."""


OUT_OF_MEMORY = (
    "This computer has too little memory for that. Use fewer columns, people or waves, or a smaller model."
)
