"""What a card declares works, and what it does not declare is refused."""
