"""The rule files that each host puts into a prompt by itself.

If a file is listed here by mistake, a session loses the facts that it states. If one is missed, they only
come twice. So a file is left out whenever a setting or a version makes it uncertain that the host loads it.
"""

# This code runs at every session's start on any path, so it uses os.path, which never raises.
# ruff: noqa: PTH111, PTH113

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from wellkept.formats import folders
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.markdown import outline

HOSTS = ("claude-code", "codex", "dsh")
MAX_BYTES = 2**20
CODEX_BYTES = 32 * 1024  # of all a project's files together; the rest is cut off
_DSH_BYTES = 65_536 - 1024  # of all files together, less DSH's words around them
_DSH_NAMES = ["AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"]
_CODEX_NAMES = ("AGENTS.override.md", "AGENTS.md")
_CLAUDE_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
# Any of these in a settings file changes which files Claude Code loads.
_CLAUDE_SETTINGS = (b"claudeMdExcludes", b"instructionFiles", b"projectInstructions", b"agents-md@")
_CLAUDE_READS_AGENTS = (2, 1, 358)  # some earlier versions do too, but only if a remote switch is on
_CLAUDE_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_IMPORT = r"(?<!\S)@([\w./~-]+\.md)\.?(?!\S)"
_MAX_IMPORT_DEPTH = 4
_MAX_FILES = 200


class RuleFile(Struct, frozen=True):
    path: Path
    data: bytes  # as much as the host takes
    is_personal: bool = False  # it is loaded in every project
    imported_at: "tuple[tuple[RuleFile, int], ...]" = ()  # the files and lines whose `@` lead to it

    @property
    def text(self) -> str:
        return self.data.decode("utf-8-sig", "replace")


def loaded(host: str, folder: Path, home: Path, opened: Sequence[str] = ()) -> list[RuleFile]:
    """The files that a session in `folder` gets. Some hosts add more after their tool has `opened` one."""
    folder = real(folder)
    files = [file for each in opened if (file := real(each)).is_relative_to(folder)]
    if host == "claude-code":
        return _claude_code(folder, real(folders.as_installed(home, host)), files)
    if host == "codex":
        return _codex(folder, folders.as_installed(home, host))
    return _dsh(folder, home, files) if host == "dsh" else []


def blind_to(path: Path, text: str) -> Iterator[str]:
    """The hosts that would not load all of an AGENTS.md with this text."""
    if path.name != "AGENTS.md":
        return
    own = _with_imports(_read_all(path.parent / name for name in _CLAUDE_NAMES), path.parent)
    if own and not any(path in (real(each.path), *_imports(each)) for each in own):
        yield "claude-code"
    if len(text.encode()) > CODEX_BYTES:
        yield "codex"


def is_usual_dsh(settings: Mapping[str, object]) -> bool:
    """Whether these settings of DSH's `agent-instructions` plugin load at least what it does by default."""
    names = [settings.get(key) for key in ("instructionFileCandidates", "localInstructionFileCandidates")]
    sizes = [settings.get(key) for key in ("maxBytes", "maxSourceBytes")]
    is_roomy = all(isinstance(size, int) and size > _DSH_BYTES for size in sizes)
    is_usual = names == [_DSH_NAMES[:2], _DSH_NAMES[2:]] and settings.get("projectRootMarkers") == [".git"]
    return is_roomy and is_usual


def real(path: str | Path) -> Path:
    """Unlike `resolve`, it does not raise for links that run in a circle."""
    return Path(os.path.realpath(path))


def read(path: Path) -> bytes | None:
    with suppress(OSError):
        if os.path.isfile(path) and path.stat().st_size <= MAX_BYTES:
            return path.read_bytes()
    return None


def _read_all(paths: Iterable[Path], *, is_personal: bool = False) -> list[RuleFile]:
    return [RuleFile(path, data, is_personal) for path in paths if (data := read(path)) is not None]


def _folders_from_root(folder: Path) -> list[Path]:
    """The folders from a repository's root down to this one. Outside a repository, only this one."""
    chain = [folder, *folder.parents]
    top = next((at for at, each in enumerate(chain) if os.path.lexists(each / ".git")), 0)
    return chain[top::-1]


def _folders_leading_to(folder: Path, opened: Sequence[Path]) -> list[Path]:
    return sorted({each for file in opened for each in file.parents if folder in each.parents})


def _dsh(folder: Path, home: Path, opened: Sequence[Path]) -> list[RuleFile]:
    agents = Path(os.path.expanduser(os.environ.get("DSH_AGENTS_HOME", "").strip() or "~/.agents"))
    personal = _read_all((each / "AGENTS.md" for each in (home, agents)), is_personal=True)
    first, later = (
        _read_all(each / name for each in chain for name in _DSH_NAMES)
        for chain in (_folders_from_root(folder), _folders_leading_to(folder, opened))
    )
    return _fit_dsh(personal + first) + _fit_dsh(later)


def _fit_dsh(files: Sequence[RuleFile]) -> list[RuleFile]:
    """Over its budget, DSH drops whole files, the most general first, and cuts only the last."""
    # DSH loads only one of two equal files in a folder, such as a link and its target.
    files = list({(file.path.parent, file.data.strip()): file for file in reversed(files)}.values())
    kept, room = list[RuleFile](), _DSH_BYTES
    for file in files:
        room -= len(file.data) + len(os.fsencode(file.path)) + 32
        if room < 0:
            return kept or [_cut(file, _DSH_BYTES)]
        kept.append(file)
    return kept


def _codex(folder: Path, own: Path) -> list[RuleFile]:
    """Codex loads one file from each folder, from the root down, until its budget is spent."""
    personal = _read_all((own / name for name in _CODEX_NAMES), is_personal=True)
    files, chain = [file for file in personal if file.data.strip()][:1], _folders_from_root(folder)
    if not any(_first_in(each, (*_CODEX_NAMES, "CLAUDE.md")) for each in chain):
        return files
    import tomllib

    with suppress(ValueError, TypeError, AttributeError):
        places = [own, *(each / ".codex" for each in chain)]
        user, *others = (tomllib.loads((read(each / "config.toml") or b"").decode()) for each in places)
        untrusted = (
            key for key, of in user.get("projects", {}).items() if of.get("trust_level") == "untrusted"
        )
        if "project_root_markers" in user or any(map(folder.is_relative_to, untrusted)):
            return files
        # A project's own settings count only once the person trusts it.
        room = user.get("project_doc_max_bytes", CODEX_BYTES)
        room = min(each.get("project_doc_max_bytes", room) for each in (user, *others))
        names = [*_CODEX_NAMES, *user.get("project_doc_fallback_filenames", ())]
        for path in (path for each in chain for path in _first_in(each, names)):
            if room <= 0 or (data := read(path)) is None:
                break
            files.append(_cut(RuleFile(path, data), room))
            room -= len(data)
    return files


def _first_in(folder: Path, names: Iterable[str]) -> list[Path]:
    return [folder / name for name in names if os.path.isfile(folder / name)][:1]


def _cut(file: RuleFile, size: int) -> RuleFile:
    """Cut a file to a size, and drop the statement that the cut would leave incomplete."""
    if len(file.data) <= size:
        return file
    ends = (found.start() for found in re.finditer(rb"\n(?=[-*+#])|\n\r?\n(?=\S)", file.data[:size]))
    return replace(file, data=file.data[: max(ends, default=0)])


def _claude_code(folder: Path, own: Path, opened: Sequence[Path]) -> list[RuleFile]:
    """Claude Code loads files from every folder above, and AGENTS.md only if it finds no CLAUDE.md."""
    above = [folder, *folder.parents][:-1]
    places = [own, *(each / ".claude" for each in above)]
    settings = _read_all(each / name for each in places for name in ("settings.json", "settings.local.json"))
    is_program = os.environ.get("CLAUDE_CODE_ENTRYPOINT") in ("sdk-ts", "sdk-py")  # it chooses what is loaded
    is_off = is_program or os.environ.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS")
    if is_off or any(key in each.data for each in settings for key in _CLAUDE_SETTINGS):
        return []
    names: Sequence[str] = _CLAUDE_NAMES
    candidates = (each / name for each in above for name in _CLAUDE_NAMES)
    has_claude_md = any(os.path.lexists(each) and real(each.parent) != own for each in candidates)
    if not has_claude_md and _claude_reads_agents():
        names = ("AGENTS.md", ".claude/AGENTS.md")
    # In a work tree that lies inside its repository, it skips the repository's own files.
    chain = _folders_from_root(folder)
    chain = chain if os.path.isfile(chain[0] / ".git") else above
    paths = [each / name for each in chain for name in names]
    paths += (each / name for each in _folders_leading_to(folder, opened) for name in _CLAUDE_NAMES)
    project = _read_all(path for path in paths if real(path.parent) != own)
    project += (
        rule for each in chain for rule in _rules(each / ".claude", opened) if each / ".claude" != own
    )
    personal = [replace(each, is_personal=True) for each in _read_all([own / "CLAUDE.md"]) + _rules(own, ())]
    return [*_with_imports(personal, None), *_with_imports(project, folder)]


def _claude_reads_agents() -> bool:
    version = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", os.environ.get("AI_AGENT", ""))
    is_recent = version is not None and tuple(map(int, version.groups())) >= _CLAUDE_READS_AGENTS
    return is_recent and not any(map(os.environ.get, _CLAUDE_CLOUDS))


def _rules(own: Path, opened: Sequence[Path]) -> list[RuleFile]:
    """The files in a `rules` folder that apply. Links are left out, since they may need approval."""
    found = sorted(Path(at, name) for at, _folders, names in os.walk(own / "rules") for name in names)
    paths = [path for path in found[:_MAX_FILES] if path.suffix == ".md" and real(path) == path]
    files = [str(file.relative_to(own.parent)) for file in opened]
    return [rule for rule in _read_all(paths) if _applies(rule, files)]


def _applies(rule: RuleFile, opened: Sequence[str]) -> bool:
    """A rule with `paths` is loaded only once a matching file has been opened."""
    if not re.match(r"(?s)\s*---.*?\n[ '\"]*paths[ '\"]*:", rule.text):
        return True
    if not opened:
        return False
    from wellkept.rules import file_patterns
    from wellkept.rules.markdown import front_matter

    try:
        field = front_matter.split(rule.text).fields.get("paths")
    except Unreadable:
        return False
    files = list(map(file_patterns.parts_of, opened))
    return field is not None and file_patterns.closeness(field.items, files) > 0


def _with_imports(files: Sequence[RuleFile], within: Path | None) -> list[RuleFile]:
    """A project's import from outside the session's folder is loaded only if the person has approved it."""
    found, seen = list(files), {real(file.path) for file in files}
    for _depth in range(_MAX_IMPORT_DEPTH):
        named = {
            path: (*file.imported_at, (file, line))
            for file in files
            for path, line in _imports(file).items()
            if path not in seen
        }
        paths = [path for path in named if not within or path.is_relative_to(within)][:_MAX_FILES]
        seen.update(paths)
        files = [
            replace(each, imported_at=named[each.path]) for each in _read_all(paths, is_personal=not within)
        ]
        found += files
    return found


def _imports(file: RuleFile) -> dict[Path, int]:
    """The files that a file imports with `@`, each with the line that names it."""
    if not any(b"@" in word and b".md" in word for word in file.data.split()):
        return {}  # most files import nothing, and need not be parsed
    found, lines = {}, re.split(r"\r\n?|\n", file.text)
    for block in outline.blocks(file.text):
        is_indented = lines[block.line - 1].startswith(("    ", "\t")) and not block.parents
        if block.kind not in ("code", "comment") and not is_indented:
            for name in re.findall(_IMPORT, re.sub("`[^`]*`", "", block.text)):
                found[real(real(file.path).parent / os.path.expanduser(name))] = block.line
    return found
