"""What runs on a fleet: the production mix, and step times of models."""
