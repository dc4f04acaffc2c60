"""The search for synthesized wirings, and the catalogue of what it found."""
