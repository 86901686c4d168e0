"""The folder of Markdown files, and the workspaces that it holds."""
