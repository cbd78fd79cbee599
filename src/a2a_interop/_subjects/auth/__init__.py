"""Who gets in, and who is kept out."""
