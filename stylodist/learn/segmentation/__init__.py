"""Dividing a text among hands: arrays in, arrays out."""
