"""Lemmas, tags, relations and metre."""
