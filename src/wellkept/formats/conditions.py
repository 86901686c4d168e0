"""Which files hold an agent's rules, whose they are, and when their host applies them."""

import re
from functools import cached_property
from pathlib import Path

from wellkept.config import find_home
from wellkept.formats import folders
from wellkept.formats.properties import Properties
from wellkept.formats.reading import Reading
from wellkept.formats.source import decoded_name
from wellkept.rules.text import split_list

# A host loads these for the folder that they are in, and for all below it.
_NAMES = r"(?i)(claude|agents|gemini|qwen)(\.local|\.override)?\.md|\.(cursor|windsurf|cline)rules"
_OTHER_NAMES = ("copilot-instructions.md", "global_rules.md")
_FOLDERS = r"(?i)/(\.(claude|cursor|windsurf|roo|trae)/rules|\.clinerules|cline/rules)/"
_PATTERN_KEYS = ("paths", "globs", "applyto")  # Claude Code and Cline; Cursor and Windsurf; Copilot


def has_host_name(path: Path) -> bool:
    return bool(re.fullmatch(_NAMES, path.name)) or path.name.lower() in _OTHER_NAMES


def is_in_rules_folder(path: Path) -> bool:
    return bool(re.search(_FOLDERS, f"{path.as_posix()}/"))


def below_rules_folder(path: Path) -> tuple[str, ...]:
    """The subfolders of a rules folder that a file is in."""
    found = re.search(f"{_FOLDERS}(?P<below>.+)/", decoded_name(path.as_posix()))
    return tuple(found["below"].split("/")) if found else ()


def recognises(path: Path) -> bool:
    """Whether a file that the person has named is a rule file, or a copy such as `CLAUDE.old.md`."""
    words = set(re.split(r"[\W_]+", path.name.lower()))
    is_alike = bool(words & {"claude", "agents", "gemini", "cursorrules", "windsurfrules", "clinerules"})
    return is_alike or _is_rule_by_path(path) or path.name.lower() == "memory.md"


def _is_rule_by_path(path: Path) -> bool:
    return has_host_name(path) or is_in_rules_folder(path) or _needs_front_matter(path)


def _needs_front_matter(path: Path) -> bool:
    """Cursor and Copilot apply such a file only as its front matter says."""
    return path.name.lower().endswith((".mdc", ".instructions.md"))


class Conditions:
    """When a file's host applies it. The keys that say so are taken out of `properties`.

    `is_rule` makes it a rule file whatever its name. Any note may have `paths`, even if it is no rule.
    """

    def __init__(self, reading: Reading, path: Path, properties: Properties, *, is_rule: bool) -> None:
        self._reading, self._path = reading, path
        always, trigger = properties.value("alwaysapply").lower(), properties.value("trigger").lower()
        is_forced = always in ("true", "yes") or trigger == "always_on"
        is_on_request = bool(always) or trigger in ("glob", "manual", "model_decision")
        self.is_rule = is_rule or is_forced or is_on_request or _is_rule_by_path(path)
        given = [line for key in _PATTERN_KEYS for line in properties.items(key)]
        patterns = [each.strip("\"'") for line in given for each in split_list("paths", line)]
        self.paths = tuple(dict.fromkeys(() if is_forced else patterns)) or self._own_folder()
        # A rule whose condition cannot be read must not become one that always applies.
        is_unclear = properties.error and re.search(r"(?im)^(paths|globs|applyto):", properties.content)
        is_conditional = is_on_request or is_unclear or _needs_front_matter(path)
        self.is_always = self.is_rule and not self.paths and (is_forced or not is_conditional)
        # A rule that always applies ignores its patterns, so the preview lists them as left out.
        self.unused_keys = ("description", "name", "title", *(_PATTERN_KEYS if is_forced else ()))
        for key in () if is_forced else _PATTERN_KEYS:
            properties.drop(key)
        for key in ("alwaysapply", "trigger") if self.is_rule else ():
            properties.drop(key)

    @cached_property
    def is_personal(self) -> bool:
        """Whether it is one of the person's own files, which apply in every project."""
        if self._reading.inline is not None or not self.is_rule:
            return False
        home = self._reading.home
        direct = [folders.claude_code(), folders.codex(), find_home(), folders.gemini(), home / ".qwen"]
        direct += [home / ".codeium/windsurf/memories", home / ".config/opencode"]
        trees = [folders.claude_code() / "rules", home / "Documents/Cline/Rules", home / ".roo/rules"]
        is_below = any(self._path.is_relative_to(tree.resolve()) for tree in trees)
        return is_below or self._path.parent in [folder.resolve() for folder in direct]

    def _own_folder(self) -> tuple[str, ...]:
        """A rule file in a subfolder of the project applies only to the files in that folder."""
        within = self._reading.within_workspace(self._path)
        is_placed = re.fullmatch(_NAMES, self._path.name) or is_in_rules_folder(self._path)
        if not (within and is_placed) or self.is_personal or self._reading.options.scope == "user-global":
            return ()
        folder = re.sub(r"(^|/)(\..*|[^/]*)$", "", decoded_name(within.as_posix()))
        return (f"{folder}/**",) if folder else ()
