"""The error whose message is written for the person who brought the data."""


class InputError(ValueError):
    """A file or a choice cannot be used. The message names the cause and what to do, in plain text."""


class OpenQuestion(InputError):
    """Only the user can settle this. `page` is where the app asks it, and `flags` answer it in a command."""

    def __init__(self, message: str, page: str, flags: str) -> None:
        super().__init__(message)
        self.page, self.flags = page, flags


OUT_OF_MEMORY = (
    "This computer has too little memory for that. Use fewer columns, people or waves, or a smaller model."
)
