"""Trees, consensus, networks and maps. Distances in, shapes out."""
