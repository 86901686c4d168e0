"""Our entries in the settings of Claude Code and Codex."""
