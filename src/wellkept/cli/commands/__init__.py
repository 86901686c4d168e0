"""To add a command, name it here and define `<name>_command` in its module (see `parsing.command`)."""

from wellkept.locales import N_

# Under each heading of the help: a command's module, which is imported only when it runs, and its summary.
GROUPS = {
    N_("Start"): {
        "install": ("install", N_("Connect wellkept to an agent host")),
        "status": ("status", N_("Show what a session is given, what waits and what is used")),
        "ui": ("ui", N_("Open the Memory page in your browser")),
        "demo": ("demo", N_("Watch it work in a throw-away home")),
    },
    N_("Decide"): {
        "review": ("review", N_("Go through the waiting changes, one by one or as a checklist")),
        "inbox": ("inbox", N_("List the changes that wait for your approval")),
        "approve": ("inbox", N_("Approve waiting changes")),
        "dismiss": ("inbox", N_("Dismiss waiting changes, so that they are not asked again")),
        "learn": ("learning", N_("Have the agent propose what is worth keeping from past sessions")),
        "tidy": ("learning", N_("Have the agent propose how to tidy memory")),
    },
    N_("Read"): {
        "list": ("reading", N_("List entries, newest first")),
        "search": ("reading", N_("Find entries by their words, best first")),
        "query": ("reading", N_("Find entries that hold an exact piece of text")),
        "get": ("reading", N_("Show entries in full")),
        "snapshot": ("reading", N_("Show what a new session would be told")),
        "budgets": ("reading", N_("Show how much room is left for facts")),
    },
    N_("Change"): {
        "add": ("writing", N_("Remember a short fact, which is always in the prompt")),
        "save": ("writing", N_("Save a note, which is found by title and by search")),
        "edit": ("editing", N_("Change an entry in your editor")),
        "pin": ("writing", N_("Turn notes into facts")),
        "unpin": ("writing", N_("Turn facts into notes")),
        "move": ("writing", N_("Make entries global, or keep them to this workspace")),
        "consolidate": ("writing", N_("Merge several facts into one")),
        "forget": ("writing", N_("Move entries to the archive")),
        "restore": ("writing", N_("Bring entries back from the archive")),
    },
    N_("Look back"): {
        "log": ("history", N_("Show what changed, who asked and who approved")),
        "undo": ("history", N_("Revert a change")),
        "purge": ("history", N_("Erase entries and their history for good")),
    },
    N_("Bring in and pass on"): {
        "import": ("transfer", N_("Bring in memory from a file or another tool")),
        "export": ("transfer", N_("Write memory to standard output")),
        "share": ("share", N_("Write project entries into AGENTS.md, for your team")),
        "sync": ("sync", N_("Exchange memory with a git remote")),
        "workspace": ("workspace", N_("List workspaces, or link a moved one")),
    },
    N_("Set up and mend"): {
        "config": ("settings", N_("Show the settings, or change one")),
        "doctor": ("doctor", N_("Check the set-up and the health of your memory")),
        "missing": ("missing", N_("List entries whose files have gone; restore them or confirm")),
        "verify": ("history", N_("Check the history against the files")),
        "repair": ("doctor", N_("Replace a damaged ledger, and save what it still knows")),
        "semantic": ("semantic", N_("Set up search by meaning")),
        "completion": ("settings", N_("Print the script that completes commands in your shell")),
        "uninstall": ("install", N_("Disconnect a host and keep all memory")),
    },
}
# Hosts and agents run these, so the help leaves them out.
FOR_MACHINES = {
    "propose": ("learning", N_("Take an agent's answer to learn or tidy")),
    "mcp": ("serve", N_("Serve the memory tools to an MCP host")),
    "hook": ("serve", N_("Answer a host's hook")),
    "bridge": ("bridge", N_("Serve the DeepSeek Harness plugin")),
}
COMMANDS = {name: each for group in (*GROUPS.values(), FOR_MACHINES) for name, each in group.items()}
# These check only the files that they serve, and have a large folder scanned in the background.
QUICK = ("search", "query", "get", "snapshot")
