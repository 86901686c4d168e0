"""Which lines of a file an import has neither stored nor named. It shares no code with the readers."""

import re

# These say when a rule applies or when a note was written, and become no text.
SETTINGS = r"(?i)\s*(alwaysApply|trigger|type|scope|metadata|created|updated|modified|date)\w*:"


def lost_lines(text, report, entries):
    stored = [(entry.title, entry.text, *entry.tags, *entry.paths) for entry in entries]
    flat = " ".join(" ".join(part for parts in stored for part in parts).split())
    words = set(re.findall(r"\w+", flat.lower()))
    named = set()
    repeats = [each for each in report.duplicates if "repeats" in each.reason]
    for problem in (*repeats, *report.secrets, *report.problems, *report.left_out):
        if problem.line is None or not entries:
            return []  # the whole file is named
        named.update(range(problem.line, getattr(problem, "last_line", problem.line) + 1))
    head = re.match(r"(?s)\s*---\s*\n.*?\n---", text)
    lost = []
    for number, line in enumerate(text.split("\n"), 1):
        if head and number <= head[0].count("\n"):
            value = re.sub(r"^[\w -]+:|\\.", " ", line).lower()
            is_kept = re.match(SETTINGS, line) or set(re.findall(r"\w+", value)) <= words
        else:
            bare = re.sub(r"^\s*(#{1,6}|[-*+])(\s+|$)|\s#+\s*$", "", line)
            is_kept = " ".join(bare.split()) in flat or re.fullmatch(r"[-=*_\s]*", line)
        if not is_kept and number not in named:
            lost.append((number, line))
    return lost
