"""What only a comparison of the two paths to an agent shows, with --direct."""
