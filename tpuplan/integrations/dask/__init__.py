"""A Dask cluster, to which joblib can send its tasks."""
