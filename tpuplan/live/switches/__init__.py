"""A pod whose switches tpuplan drives itself."""
