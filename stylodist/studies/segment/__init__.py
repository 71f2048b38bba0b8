"""`segment`: who wrote which part of a text."""
