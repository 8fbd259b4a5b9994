class DeliveryError(Exception):
    """Its text never quotes a URL, a key or a header, since those are secrets."""

    def __init__(self, reason: str, *, is_down: bool = False) -> None:
        super().__init__(reason)
        self.is_down = is_down
        """Whether further messages to the destination would fare no better."""
