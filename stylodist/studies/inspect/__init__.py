"""What was read, and what will mislead."""
