"""Bringing live systems to the plan. One reconciler decides; drivers only translate."""
