"""Reading and writing Markdown: entries' files, and the outlines of rule files."""
