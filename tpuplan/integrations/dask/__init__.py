"""A Dask cluster, on which independent runs can be worked out."""
