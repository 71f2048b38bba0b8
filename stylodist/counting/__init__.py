"""Texts to tokens, a vocabulary and count blocks."""
