"""Lemmas, tags and relations, from UDPipe, spaCy or CoNLL-U."""
