"""Push notifications and their configs."""
