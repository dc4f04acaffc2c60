"""The layouts in which research groups publish their job traces."""
