"""The failure that a user can put right."""


class RidgeidError(Exception):
    """Bad input or a refusal. The command line prints it as one line, and exits 2."""

    def __init__(self, cause: str, hint: str | None = None) -> None:
        super().__init__(cause, hint)
        self.cause = cause
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.cause} ({self.hint})" if self.hint else self.cause
