"""The GPU path: kernels generated from the declarations, and the array code around them."""
