"""gcloud: the sub-blocks of a Compute Engine reservation."""
