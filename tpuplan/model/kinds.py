"""The kinds of file, each with the keys that give away one whose `format` line is missing."""

KINDS = {
    "fleet": {"pods"},
    "requests": {"slices"},
    "plan": {"slices", "solver"},
    "switch": {"cross_connects"},
    "changes": {"switches"},
}
