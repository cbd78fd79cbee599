"""Known defects: their entries, and what a run or a user is told of them."""
