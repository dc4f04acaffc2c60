"""Ways out of trouble: proposed cheaply, and advised only once the cycle has confirmed them."""
