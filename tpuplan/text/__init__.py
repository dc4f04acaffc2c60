"""Names, units, dates and plurals, to and from text. Knows nothing of pods."""
