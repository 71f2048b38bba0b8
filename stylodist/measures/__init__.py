"""Distance measures and their kernels. Arrays in, arrays out: no Dask, pydantic or files."""
