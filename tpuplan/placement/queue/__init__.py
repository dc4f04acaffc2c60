"""Requests that wait: their order, the room that the first holds, and when each should start."""
