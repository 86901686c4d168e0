"""Importing CLAUDE.md, AGENTS.md and similar rule files, with an entry for each section."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from wellkept.formats import conditions, json_records, rule_words, sections, shared_items, source
from wellkept.formats.links import check_links, note_dead_link
from wellkept.formats.passages import are_independent, passages
from wellkept.formats.reading import Reading
from wellkept.formats.sections import Section, Statement
from wellkept.locales import _
from wellkept.model import SCOPES, TRACKS, Draft, Entry
from wellkept.rules.entry_files import Unreadable

_MAX_INCLUDE_DEPTH = 4
_FILE_ROOM = 0.75  # the share of an entry's file that its text may take; the front matter needs the rest
_LAYERS = {f"{track}/{scope}": (track, scope) for track in TRACKS for scope in SCOPES}
_INCLUDE = r"(?:^|(?<=\s))@([^\s`@]{1,300}\.(?:md|markdown|mdc))(?![\w/])"
_FILE_NAME = r"(?i)(?:claude|agents|gemini)(?:\.local)?\.md"
_CONDITION = "Only for files that match "  # how an export gives an entry's paths


def unwrapped(path: Path, text: str) -> str:
    """dsh-memento's Markdown adapters also take and give `{"text": ...}`."""
    if re.match(r'\s*\{\s*"', text) and not conditions.has_host_name(path):
        text = json_records.member(json_records.members(text), "text")
        if not isinstance(text, str):
            raise Unreadable(_("It has no `{field}`.").format(field="text"))
    return text


def is_export(text: str) -> bool:
    return text.partition("\n")[0].removeprefix("## ") in _LAYERS


def is_one_entry(reading: Reading, text: str) -> bool:
    """Whether a rule file can be stored as it is."""
    return _size(text) <= _most_bytes(reading) and not reading.secret_in(text) and not _includes(text)


def add_document(
    reading: Reading, path: Path, text: str, template: Draft, outer: Section, depth: int = 0
) -> None:
    """Add each section with the other fields of `template`, and follow its includes."""
    reading.files_read.add(path)
    reading.contents.setdefault(path, text)
    text = shared_items.take_out(reading, path, text, template)
    title = re.match(r"\s*# +(.*)", text)
    if title and (reason := _why_drop_title(reading, path, template, title[1].strip(), text[title.end() :])):
        line = title[0].count("\n") + 1
        reading.leave_out(reason, path, line)
        text = "\n" * (line - 1) + text[title.end() :]
    for section in sections.divide(text, outer, partial(reading.leave_out, _("It is a comment."), path)):
        body = "\n".join(each.text for each in section.statements)
        includes = _includes(body) if reading.inline is None else []
        is_only_includes = includes and not re.sub(_INCLUDE, "", body).strip("-* \n")
        # Included files inherit the section's introductions, except for one that hosts load by itself.
        loses_text = section.introductions and any(_is_loaded_by_itself(each, depth) for each in includes)
        if is_only_includes and not loses_text:
            reading.leave_out(_("It only includes other files."), path, section.line, section.last_line)
        else:
            _add_section(reading, path, section, template)
        if includes:
            _follow(reading, path, section, template, depth + 1)


def _why_drop_title(reading: Reading, path: Path, template: Draft, title: str, rest: str) -> str | None:
    """A title is repeated in front of every section, so one that says nothing is left out."""
    if re.fullmatch(_FILE_NAME, title):
        return _("It is only the file's name.")
    is_sole = set(re.findall(r"(?m)^(##?) ", _without_code(rest))) == {"##"}
    project = Path(reading.options.workspace or "").name if template.scope == "workspace" else ""
    is_mere = is_sole and conditions.has_host_name(path) and rule_words.is_mere_title(title, project)
    return _("It is only the document's title.") if is_mere else None


def _without_code(text: str) -> str:
    return re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)


def _includes(text: str) -> list[str]:
    return re.findall(_INCLUDE, _without_code(text)) if "@" in text else []


def _is_loaded_by_itself(include: str, depth: int) -> bool:
    """Other hosts load AGENTS.md directly, so the headings above its include do not apply to it."""
    return not depth and Path(include) == Path("AGENTS.md")


def _follow(reading: Reading, path: Path, section: Section, template: Draft, depth: int) -> None:
    """An included file stands where it is included, under the same headings and labels."""
    for passage in passages(section):
        texts = (section.statements[index].text for index in (*passage.context, *passage.own))
        words = (re.sub(_INCLUDE, "", text).strip() for text in texts)
        labels = filter(rule_words.governs_what_follows, words)
        outer = replace(section, introductions=(*section.introductions, *labels))
        for statement in section.only(passage.own).statements:
            for name in _includes(statement.text):
                reading.count_include()
                place = reading.place(path, statement.line)
                target = None if name.startswith("~") else source.inside(path.parent / name, reading.root)
                if target is None or depth > _MAX_INCLUDE_DEPTH:
                    reason = _("An include leads outside this folder, or too deep, and was not followed.")
                    reading.remark(reason, place)
                elif not os.path.lexists(target):
                    if not reading.is_secret(name, place):
                        note_dead_link(reading, path, statement.line, name)
                elif target not in reading.files_read:
                    above = Section(1, ()) if _is_loaded_by_itself(name, depth - 1) else outer
                    with reading.record(reading.place(target)):
                        add_document(reading, target, reading.text_of(target), template, above, depth)


def _add_section(reading: Reading, path: Path, whole: Section, template: Draft) -> None:
    layer, is_inline = _LAYERS.get(" / ".join(whole.headings)), reading.inline is not None
    if layer and all(each.kind == "bullet" for each in whole.statements):
        # An export's heading may narrow the scope but not widen it, since any repository could write one.
        scope = "workspace" if layer[1] == "workspace" else template.scope
        template = replace(template, track=layer[0], scope=scope)
        reading.leave_out(_("This heading only names the layer of the entries below it."), path, whole.line)
        parts = list(map(_without_bullet, whole.statements))
    elif not whole.preamble and (_is_one_item(whole) or are_independent(whole, are_entries=is_inline)):
        parts = list(map(_without_bullet, whole.statements))
    else:
        parts = list(_within_size(reading, _without_secrets(reading, path, whole)))
    for section in parts:
        place = reading.place(path, section.line, section.last_line)
        draft = replace(template, text=section.text, title=section.title)
        if layer and (found := re.match(rf"{_CONDITION}`(.+)`:\n", draft.text)):
            draft = replace(
                draft, text=draft.text[found.end() :], paths=tuple(found[1].split("`, `")), pinned=False
            )
        with reading.record(place):
            # An exported item was a fact before, so it is not a section and may use the whole budget.
            if reading.add(draft, place, section=None if layer else section):
                for each in section.statements:
                    check_links(reading, path, each.text, each.line)


def _is_one_item(section: Section) -> bool:
    return [each.kind for each in section.statements] == ["bullet"]


def _without_bullet(item: Statement) -> Section:
    width = len(item.text) - len(re.sub(r"\A\s*[-*+][^\S\n]{0,4}", "", item.text))
    text = re.sub(rf"\n {{1,{width}}}", "\n", item.text[width:])
    return Section(item.line, statements=(replace(item, text=text),))


def _without_secrets(reading: Reading, path: Path, section: Section) -> Section:
    """Leave out each passage with a secret, and the passages that depend on it for their meaning."""
    if not reading.secret_in(section.text):
        return section
    kinds: dict[int, str] = {}
    for passage in passages(section):
        quoted = section.only((*passage.context, *passage.own))
        if kind := reading.secret_in(quoted.text):
            kinds |= dict.fromkeys(passage.own, kind)
    rest = section.only(set(range(len(section.statements))) - set(kinds))
    if not rest.statements:
        return section  # which is then left out whole
    for index, kind in kinds.items():
        statement = section.statements[index]
        reading.secrets.append(reading.place(path, statement.line, statement.last_line).problem(kind))
    return rest


def _within_size(reading: Reading, section: Section) -> Iterator[Section]:
    """A section that is too large for one entry's file is split between its passages."""
    sizes = [_size(each.text) + 2 for each in section.statements]
    room = _most_bytes(reading) - _size(section.preamble)
    indexes: set[int] = set()
    size = 0
    for passage in passages(section) if sum(sizes) > room else ():
        wanted = {*passage.context, *passage.own}
        if indexes and size + sum(sizes[index] for index in wanted - indexes) > room:
            yield section.only(indexes)
            section, indexes, size = replace(section, line=section.statements[passage.own[0]].line), set(), 0
        size += sum(sizes[index] for index in wanted - indexes)
        indexes |= wanted
    yield section.only(indexes) if indexes else section


def _most_bytes(reading: Reading) -> int:
    return int(reading.options.max_text_bytes * _FILE_ROOM)


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def write(entries: Sequence[Entry]) -> str:
    """Write a heading for each layer and an item for each entry, as dsh-memento's Markdown adapters do."""
    parts = []
    for heading, layer in _LAYERS.items():
        texts = (_condition(entry) + entry.text for entry in entries if (entry.track, entry.scope) == layer)
        if items := ["- " + re.sub(r"\n(?=.)", "\n  ", text) for text in texts]:
            parts.append("\n".join([f"## {heading}", *items, ""]))
    return "\n".join(parts)


def _condition(entry: Entry) -> str:
    return f"{_CONDITION}`{'`, `'.join(entry.paths)}`:\n" if entry.paths else ""
