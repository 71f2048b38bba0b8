"""stylodist beside its peers. Run `python -m benchmarks --help`, with nothing else running."""
