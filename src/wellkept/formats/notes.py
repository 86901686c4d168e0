"""Folders of Markdown, such as Obsidian's or basic-memory's. A file is a note unless it holds rules."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from wellkept.formats import conditions, folders, instructions, shared_items
from wellkept.formats.conditions import Conditions
from wellkept.formats.links import check_links
from wellkept.formats.properties import Properties
from wellkept.formats.reading import Place, Reading, as_tag
from wellkept.formats.sections import Section
from wellkept.formats.source import decoded_name, is_markdown
from wellkept.locales import _
from wellkept.model import Draft
from wellkept.rules.qualifiers import qualifies
from wellkept.rules.text import MAX_TITLE, clipped, first_line

_RULES = ("agents-md", "claude-md")
_CREATED = ("createdat", "created", "created_at", "date created", "date")
_UPDATED = ("updatedat", "updated", "updated_at", "modified", "date modified", "lastmod")


def read(reading: Reading, source: str = "markdown") -> None:
    files = reading.files(reading.path) if reading.is_folder else [reading.path]
    texts = [path for path in files if not reading.is_folder or _is_text(path)]
    if others := len(files) - len(texts):
        reason = _("Files left out because they are not Markdown: {count}.").format(count=others)
        reading.remark(reason)
    read_files(reading, texts, files, source, {})


def read_rules(reading: Reading) -> None:
    if reading.root.name == ".claude" and reading.root != folders.claude_code().resolve():
        reading.root = reading.root.parent  # its includes and links reach into the project
    read(reading, "agents-md" if "agents" in reading.path.name.lower() else "claude-md")


def _is_text(path: Path) -> bool:
    return is_markdown(path) or (path.suffix.lower() == ".txt" and conditions.is_in_rules_folder(path))


def read_files(
    reading: Reading,
    paths: Sequence[Path],
    linkable: Collection[Path],
    source: str,
    titles: Mapping[Path, str],
) -> None:
    """`linkable` are the files that a wiki link may name, and `titles` are those that an index gives."""
    names = {decoded_name(name).lower() for path in linkable for name in (path.name, path.stem)}
    are_rules = source in _RULES
    bodies = []
    for done, path in enumerate(paths, 1):
        reading.report_progress(done, len(paths))
        if path in reading.files_read:  # another file has included it
            continue
        with reading.record(reading.place(path)):
            content = reading.text_of(path)
            properties = Properties(instructions.unwrapped(path, content) if are_rules else content)
            body, description = properties.body.strip(), properties.value("description", "summary")
            title = properties.value("title", "name")
            reading.contents[path] = f"{content}\n{description}\n{title}\n{titles.get(path, '')}"
            rules = Conditions(reading, path, properties, is_rule=are_rules)
            template = Draft(
                text="",
                pinned=rules.is_always,
                track="user" if rules.is_personal else "agent",
                scope=reading.scope("user-global" if rules.is_personal else "workspace"),
                paths=rules.paths,
                source=source,
            )
            line = content.count("\n", 0, len(content) - len(properties.body.lstrip())) + 1
            is_divided = rules.is_always or shared_items.are_in(content)
            if is_divided or (rules.is_rule and not instructions.is_one_entry(reading, content)):
                _add_rules(reading, path, properties, template, rules)
            elif draft := _note(reading, path, properties, template, titles.get(path, "")):
                verbatim_at = line if draft.text == body else None
                if not reading.add(draft, reading.place(path), text_line=verbatim_at, body=body or title):
                    continue
                names |= {name.lower() for name in (draft.title, title, *_words(properties.items("aliases")))}
                bodies.append((path, body, line))
    _add_folders_to_equal_titles(reading)
    for path, body, line in bodies:
        check_links(reading, path, body, line, names if reading.is_folder else None)


def _add_rules(
    reading: Reading, path: Path, properties: Properties, template: Draft, rules: Conditions
) -> None:
    """In a folder of rules, a file without a title gets its description or its name as a heading."""
    headings = conditions.below_rules_folder(path)
    is_one_of_several = conditions.is_in_rules_folder(path.parent) or properties.fields.get("alwaysapply")
    if is_one_of_several and not re.match(r"\s*# ", properties.body):
        is_short = 0 < len(properties.value("description")) <= MAX_TITLE
        headings += (properties.take("description") if is_short else decoded_name(path.stem),)
    for lines in filter(None, map(properties.drop, rules.unused_keys)):
        reading.leave_out(_("It only describes the file, and is not a rule."), path, lines[0], lines[-1])
    text = properties.with_line_numbers_kept
    instructions.add_document(reading, path, text, template, Section(1, headings))


def _note(reading: Reading, path: Path, properties: Properties, template: Draft, title: str) -> Draft | None:
    place = reading.place(path)

    def time(keys: Sequence[str]) -> int | None:
        if not (key := properties.key(*keys)):
            return None
        found = reading.time(properties.value(key), Place(place.path, properties.fields[key].line))
        if found is not None:
            properties.drop(key)
        return found

    if error := properties.error:  # the note is still worth having
        reason = _("Kept as plain text, because {reason}.").format(reason=error.reason)
        reading.remark(reason, Place(place.path, error.line))
    body, description = properties.body.strip(), properties.take("description", "summary")
    if not properties.content.strip():
        reading.remark(_("Left out: it is empty."), place)
        reading.files_read.add(path)
        return None
    created, updated = time(_CREATED), time(_UPDATED)
    if created is None and updated is None and reading.inline is None:
        updated = reading.time(path.stat().st_mtime, place)
    kind = properties.take("type").lower()
    tags = [tag.removeprefix("#") for tag in _words(properties.items("tags"))]
    tags += [] if kind == "note" else [kind]
    tags += map(as_tag, _folders(reading, path))
    properties.drop("tags")
    heading = re.match(r"# +(\S.*)", body)
    name = decoded_name(path.stem)
    # A rule's file name says little, unless it is a ban or a condition, as never.mdc is.
    if (template.paths or template.source in _RULES) and not qualifies(name):
        name = first_line(description or body.removeprefix("- ")) or name
    title = title or properties.take("title", "name") or (heading[1] if heading else name)
    # Agents name their files with slugs, and say in the description what they are about.
    if description and template.source != "markdown" and re.fullmatch(r"[a-z0-9]+([_-][a-z0-9]+)*", title):
        title = first_line(description)
    if template.paths and conditions.has_host_name(path):
        title = f"{decoded_name(path.parent.name)} / {title}"
    parts = ("" if description in body else description, body, properties.rest)
    return replace(
        template,
        title=title,
        text="\n\n".join(filter(None, parts)) or title,
        track="user" if kind in ("user", "feedback") else template.track,
        scope="workspace"
        if properties.value("scope").lower() in ("project", "workspace")
        else template.scope,
        tags=tuple(tags),
        created_at=updated if created is None else created,
        updated_at=created if updated is None else updated,
    )


def _folders(reading: Reading, path: Path) -> tuple[str, ...]:
    """The folders that lead to a file from the imported folder, or else from the workspace."""
    within = path.relative_to(reading.root) if reading.is_folder else reading.within_workspace(path)
    return tuple(map(decoded_name, within.parent.parts)) if within else ()


def _add_folders_to_equal_titles(reading: Reading) -> None:
    """Notes with the same title, such as staging/deploy.md and prod/deploy.md, get their folder's name."""
    notes = {index: each for index, each in enumerate(reading.candidates) if not (each.section or each.mark)}
    counts = Counter(note.draft.title.lower() for note in notes.values())
    for index, note in notes.items():
        if note.place.file and note.draft.title and counts[note.draft.title.lower()] > 1:
            where = "/".join(_folders(reading, note.place.file)) or decoded_name(note.place.file.stem)
            title = f"{where} / {note.draft.title}"
            text = note.draft.text if len(title) <= MAX_TITLE else f"{title}\n\n{note.draft.text}"
            draft = replace(note.draft, title=clipped(title, MAX_TITLE), text=text)
            reading.candidates[index] = replace(note, draft=draft)


def _words(items: Sequence[str]) -> list[str]:
    return [word.strip() for item in items for word in re.split("[,，]| (?=#)", item)]
