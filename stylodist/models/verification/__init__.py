"""Same author or not."""
