"""An ordinary message gets in, gets a reply, and reaches the caller's code."""
