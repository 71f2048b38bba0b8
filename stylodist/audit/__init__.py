"""What in a corpus will mislead."""
