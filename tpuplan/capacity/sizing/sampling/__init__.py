"""The chance that a demand fits a layout, from random states of its parts."""
