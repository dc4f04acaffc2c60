"""A seeded discrete-event simulation of a fleet, on the product's own placement rules."""
