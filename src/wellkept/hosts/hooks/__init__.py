"""The hooks, which Claude Code and Codex call and read nearly alike."""
