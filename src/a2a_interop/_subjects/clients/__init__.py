"""What a client makes of each way in which the reference server can answer."""
