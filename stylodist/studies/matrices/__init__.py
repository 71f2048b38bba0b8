"""What `features` and `distances` share: the rows of a matrix, and its plan."""
