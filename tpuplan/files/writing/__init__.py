"""Text in one fixed form, edits that keep comments, and writes that are whole or absent."""
