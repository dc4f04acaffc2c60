"""Graph tools, which read GraphML."""
