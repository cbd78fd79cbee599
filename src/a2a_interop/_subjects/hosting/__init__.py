"""What any hosting platform or proxy may do to a call."""
