"""The reports of `features` and `distances`."""
