"""What people read, shared by the command line, /memory and the panel.

Functions here return `lines.Line`s: text with the meaning of each part, for a front end to colour.
"""
