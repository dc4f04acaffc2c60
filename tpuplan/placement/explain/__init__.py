"""Why a request waits, what to mend, and what a fleet can still do."""
