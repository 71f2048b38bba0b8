"""Same author or not, with a likelihood ratio."""
