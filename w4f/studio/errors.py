"""What the studio tells its user when it will not do something."""


class Refusal(Exception):
    """The text is shown as it is. `status` is that of the HTTP answer."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status
