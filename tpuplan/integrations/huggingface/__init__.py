"""A Hugging Face config.json, read as a transformer to train."""
