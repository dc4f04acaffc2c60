"""Limits on input, each well above real use. docs/formats.md lists them."""

FILE_BYTES = 64 * 2**20
NESTING = 32
VALUES = 1_500_000  # in one document, with aliases expanded
KEYS = 1000  # in one mapping
ITEMS = 200_000  # in one list
MAPPINGS = 300_000
PODS = 4096
CUBES_A_POD = 1024
CUBES = 65_536
PORTS = 4096
SLICES = 50_000  # requests, with each member of a gang counted
FAILURES = 100_000
MAINTENANCE = 2000  # entries
GANG = 4096
PRIORITY = 10**9
JSON_VALUES = 4_000_000
SHEET_ROWS = 500_000
TRACE_ROWS = 5_000_000
TRACE_BYTES = 2**30
PROBLEMS_A_FILE = 10_000

# On work, which is refused before it starts.
STRAGGLER_DRAWS = 10**10
TWIST_SEARCH = 10**9  # twists times chips
DAMAGED_CHIPS = 16_384  # in a slice whose load is found without its symmetry
SAMPLED_PODS = 5 * 10**6  # samples times pods, where each state goes through the solver
EVENTS_A_RUN = 10**8
EVENTS = 10**9  # in all the runs of one command
