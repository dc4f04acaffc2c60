"""The kinds of file, each with the keys that give away one whose `format` line is missing."""

KINDS = {
    "fleet": {"pods"},
    "requests": {"slices"},
    "plan": {"solver"},
    "switch": {"cross_connects"},
    "changes": {"switches"},
    "workload": {"transformer", "recommender"},
    "routes": {"table_digest"},
}
