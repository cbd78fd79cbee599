"""The A2A-Version header."""
