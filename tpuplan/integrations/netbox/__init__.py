"""NetBox: its export of devices."""
