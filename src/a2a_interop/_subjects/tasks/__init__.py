"""A task's life: finding, following, continuing, canceling and listing it."""
