"""Routing tables that cannot deadlock."""
