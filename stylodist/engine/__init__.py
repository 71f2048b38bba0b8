"""Schedulers, graphs, the store and progress. The only importer of Dask."""
