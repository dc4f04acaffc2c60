"""A planner's records over time: jobs, faults, deliveries and task times."""
