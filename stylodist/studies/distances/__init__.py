"""`distances`: the matrix of distances."""
