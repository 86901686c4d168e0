"""The rule files that each host puts into a prompt by itself.

A file that is listed here in error costs a session its facts, and one that is missed only repeats them. So
where a setting or a version leaves doubt, the file is not listed.
"""

# These run at every session's start, for paths that may be anything, and os.path never raises.
# ruff: noqa: PTH111, PTH113

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from wellkept.formats import folders
from wellkept.rules import file_patterns
from wellkept.rules.markdown import front_matter, outline

HOSTS = ("claude-code", "codex", "dsh")
MAX_BYTES = 2**20
CODEX_BYTES = 32 * 1024  # of all a project's files together; the rest is cut off
_DSH_BYTES = 65_536 - 1024  # of all files together, less DSH's words around them
_DSH_NAMES = ["AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"]
_CODEX_NAMES = ("AGENTS.override.md", "AGENTS.md")
_CLAUDE_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_CLAUDE_SETTINGS = re.compile(rb"claudeMdExcludes|instructionFiles|projectInstructions|agents-md@")
_CLAUDE_READS_AGENTS = (2, 1, 358)  # some earlier versions do too, but only if a remote switch is on
_CLAUDE_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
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
    """For a session in `folder`. Some hosts add files when their own file tool has `opened` others."""
    folder = real(folder)
    files = [file for each in opened if (file := real(each)).is_relative_to(folder)]
    if host == "claude-code":
        return _claude_code(folder, real(folders.as_installed(home, host)), files)
    if host == "codex":
        return _codex(folder, folders.as_installed(home, host))
    return _dsh(folder, home, files) if host == "dsh" else []


def blind_to(path: Path, text: str) -> Iterator[str]:
    """The hosts that would miss the end of an AGENTS.md with this text."""
    if path.name != "AGENTS.md":
        return
    own = _with_imports(_present(path.parent / name for name in _CLAUDE_NAMES), path.parent)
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


def _present(paths: Iterable[Path], *, is_personal: bool = False) -> list[RuleFile]:
    return [RuleFile(path, data, is_personal) for path in paths if (data := read(path)) is not None]


def _from_top(folder: Path) -> list[Path]:
    """The folders from a repository's top down to this one. Outside a repository, only this one."""
    chain = [folder, *folder.parents]
    top = next((at for at, each in enumerate(chain) if os.path.lexists(each / ".git")), 0)
    return chain[top::-1]


def _between(folder: Path, opened: Sequence[Path]) -> list[Path]:
    """The subfolders that lead to the opened files."""
    return sorted({each for file in opened for each in file.parents if folder in each.parents})


def _dsh(folder: Path, home: Path, opened: Sequence[Path]) -> list[RuleFile]:
    agents = Path(os.path.expanduser(os.environ.get("DSH_AGENTS_HOME", "").strip() or "~/.agents"))
    personal = _present((each / "AGENTS.md" for each in (home, agents)), is_personal=True)
    first, later = (
        _present(each / name for each in chain for name in _DSH_NAMES)
        for chain in (_from_top(folder), _between(folder, opened))
    )
    return _fit_dsh(personal + first) + _fit_dsh(later)


def _fit_dsh(files: Sequence[RuleFile]) -> list[RuleFile]:
    """Over its budget, DSH drops whole files, the most general first, and cuts only the last."""
    # Of two files of one folder that are alike, as a link and its target are, it takes one.
    files = list({(file.path.parent, file.data.strip()): file for file in reversed(files)}.values())
    kept, room = list[RuleFile](), _DSH_BYTES
    for file in files:
        room -= len(file.data) + len(os.fsencode(file.path)) + 32
        if room < 0:
            return kept or [_cut(file, _DSH_BYTES)]
        kept.append(file)
    return kept


def _codex(folder: Path, own: Path) -> list[RuleFile]:
    """One file from each folder, the top one first, until the budget is spent."""
    personal = _present((own / name for name in _CODEX_NAMES), is_personal=True)
    files, chain = [file for file in personal if file.data.strip()][:1], _from_top(folder)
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
    """The statement that the cut falls in is not there whole."""
    if len(file.data) <= size:
        return file
    ends = (found.start() for found in re.finditer(rb"\n(?=[-*+#])|\n\r?\n(?=\S)", file.data[:size]))
    return replace(file, data=file.data[: max(ends, default=0)])


def _claude_code(folder: Path, own: Path, opened: Sequence[Path]) -> list[RuleFile]:
    """Its files come from every folder up to the root, and AGENTS.md only stands in for them."""
    above = [folder, *folder.parents][:-1]
    places = [own, *(each / ".claude" for each in above)]
    settings = _present(each / name for each in places for name in ("settings.json", "settings.local.json"))
    is_program = os.environ.get("CLAUDE_CODE_ENTRYPOINT") in ("sdk-ts", "sdk-py")  # it chooses what is loaded
    is_off = is_program or os.environ.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS")
    if is_off or any(_CLAUDE_SETTINGS.search(each.data) for each in settings):
        return []
    names: Sequence[str] = _CLAUDE_NAMES
    present = (each / name for each in above for name in names)
    if _claude_reads_agents() and not any(
        os.path.lexists(each) and real(each.parent) != own for each in present
    ):
        names = ("AGENTS.md", ".claude/AGENTS.md")
    # In a work tree that lies inside its repository, it passes over the repository's own files.
    chain = _from_top(folder)
    chain = chain if os.path.isfile(chain[0] / ".git") else above
    paths = [each / name for each in chain for name in names]
    paths += (each / name for each in _between(folder, opened) for name in _CLAUDE_NAMES)
    project = _present(path for path in paths if real(path.parent) != own)
    project += (
        rule for each in chain for rule in _rules(each / ".claude", opened) if each / ".claude" != own
    )
    personal = [replace(each, is_personal=True) for each in _present([own / "CLAUDE.md"]) + _rules(own, ())]
    return [*_with_imports(personal, None), *_with_imports(project, folder)]


def _claude_reads_agents() -> bool:
    version = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", os.environ.get("AI_AGENT", ""))
    is_recent = version is not None and tuple(map(int, version.groups())) >= _CLAUDE_READS_AGENTS
    return is_recent and not any(map(os.environ.get, _CLAUDE_CLOUDS))


def _rules(own: Path, opened: Sequence[Path]) -> list[RuleFile]:
    """A rule with `paths` waits for a file that matches. A link may need the person's approval."""
    files = [file_patterns.parts_of(str(file.relative_to(own.parent))) for file in opened]

    def applies(rule: RuleFile) -> bool:
        if not re.match(r"(?s)\s*---.*?\n[ '\"]*paths[ '\"]*:", rule.text):
            return True
        with suppress(front_matter.Unreadable):
            field = front_matter.split(rule.text).fields.get("paths") if files else None
            patterns = (field.value,) if field and isinstance(field.value, str) else field and field.value
            return bool(patterns and file_patterns.closeness(patterns, files))
        return False

    found = sorted(Path(at, name) for at, _folders, names in os.walk(own / "rules") for name in names)
    paths = [path for path in found[:_MAX_FILES] if path.suffix == ".md" and real(path) == path]
    return list(filter(applies, _present(paths)))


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
            replace(each, imported_at=named[each.path]) for each in _present(paths, is_personal=not within)
        ]
        found += files
    return found


def _imports(file: RuleFile) -> dict[Path, int]:
    """Each with its line."""
    found, lines = {}, re.split(r"\r\n?|\n", file.text)
    for block in outline.blocks(file.text) if b"@" in file.data else ():
        is_indented = lines[block.line - 1].startswith(("    ", "\t")) and not block.parents
        if block.kind not in ("code", "comment") and not is_indented:
            for name in re.findall(r"(?<!\S)@([\w./~-]+\.md)\.?(?!\S)", re.sub("`[^`]*`", "", block.text)):
                found[real(real(file.path).parent / os.path.expanduser(name))] = block.line
    return found
