"""Files, data, large text and generated messages, in both directions."""
