"""The words that set two groups of texts apart."""
