"""Trees, a network and maps of a corpus."""
