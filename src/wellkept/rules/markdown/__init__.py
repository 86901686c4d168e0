"""An entry as a Markdown file."""
