"""CLAUDE.md, AGENTS.md and their like: free Markdown that a host puts into the prompt, an entry a section."""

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
from wellkept.rules.markdown.front_matter import Unreadable

_MAX_INCLUDE_DEPTH = 4
_FILE_ROOM = 0.75  # of an entry's file for its text; the front matter needs some too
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
    reading: Reading, path: Path, text: str, like: Draft, outer: Section, depth: int = 0
) -> None:
    """Add each section with the other fields of `like`, and follow its includes."""

    def leave_out(first: int, last: int, reason: str) -> None:
        reading.left_out.append(reading.place(path, first, last).problem(reason))

    reading.files_read.add(path)
    reading.contents.setdefault(path, text)
    text = shared_items.take_out(reading, path, text, like)
    title = re.match(r"\s*# +(.*)", text)
    if title and (reason := _why_needless(reading, path, like, title[1].strip(), text[title.end() :])):
        line = title[0].count("\n") + 1
        leave_out(line, line, reason)
        text = "\n" * (line - 1) + text[title.end() :]
    for section in sections.divide(text, outer, partial(leave_out, reason=_("It is a comment."))):
        body = "\n".join(each.text for each in section.statements)
        includes = _includes(body) if reading.inline is None else []
        is_bare = includes and not re.sub(_INCLUDE, "", body).strip("-* \n")
        # An introduction may be stored nowhere else, and a file that stands alone does not take it along.
        if is_bare and not (section.introductions and any(_stands_alone(each, depth) for each in includes)):
            leave_out(section.line, section.last_line, _("It only includes other files."))
        else:
            _add_section(reading, path, section, like)
        if includes:
            _follow(reading, path, section, like, depth + 1)


def _why_needless(reading: Reading, path: Path, like: Draft, title: str, rest: str) -> str | None:
    """A title would stand in front of every section."""
    if re.fullmatch(_FILE_NAME, title):
        return _("It is only the file's name.")
    is_sole = set(re.findall(r"(?m)^(##?) ", _without_code(rest))) == {"##"}
    project = Path(reading.options.workspace or "").name if like.scope == "workspace" else ""
    is_mere = is_sole and conditions.has_host_name(path) and rule_words.is_mere_title(title, project)
    return _("It is only the document's title.") if is_mere else None


def _without_code(text: str) -> str:
    return re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)


def _includes(text: str) -> list[str]:
    return re.findall(_INCLUDE, _without_code(text)) if "@" in text else []


def _stands_alone(include: str, depth: int) -> bool:
    """Other hosts load AGENTS.md by itself, so the headings of a file beside it add nothing to it."""
    return not depth and Path(include) == Path("AGENTS.md")


def _follow(reading: Reading, path: Path, section: Section, like: Draft, depth: int) -> None:
    """An included file stands where it is included, under the same headings and labels."""
    for passage in passages(section):
        said = (section.statements[place].text for place in (*passage.context, *passage.own))
        words = (re.sub(_INCLUDE, "", text).strip() for text in said)
        labels = filter(rule_words.governs_what_follows, words)
        outer = replace(section, introductions=(*section.introductions, *labels))
        for statement in section.only(passage.own).statements:
            for name in _includes(statement.text):
                reading.count_include()
                place = reading.place(path, statement.line)
                target = None if name.startswith("~") else source.inside(path.parent / name, reading.root)
                if target is None or depth > _MAX_INCLUDE_DEPTH:
                    reason = _("An include leads outside this folder, or too deep, and was not followed.")
                    reading.remarks.append(place.problem(reason))
                elif not os.path.lexists(target):
                    if not reading.is_secret(name, place):
                        note_dead_link(reading, path, statement.line, name)
                elif target not in reading.files_read:
                    above = Section(1, ()) if _stands_alone(name, depth - 1) else outer
                    with reading.record(reading.place(target)):
                        add_document(reading, target, reading.text_of(target), like, above, depth)


def _add_section(reading: Reading, path: Path, whole: Section, like: Draft) -> None:
    layer = _LAYERS.get(" / ".join(whole.headings))
    if layer and all(each.kind == "bullet" for each in whole.statements):
        # An export's heading may narrow the scope. It may not widen it: any repository could write one.
        like = replace(like, track=layer[0], scope="workspace" if layer[1] == "workspace" else like.scope)
        reason = _("It says whose the entries below it are.")
        reading.left_out.append(reading.place(path, whole.line).problem(reason))
        parts = list(map(_item_alone, whole.statements))
    elif not whole.lead and are_independent(whole, are_entries=reading.inline is not None):
        parts = list(map(_item_alone, whole.statements))
    else:
        parts = list(_within_size(reading, _without_secrets(reading, path, whole)))
    for section in parts:
        place = reading.place(path, section.line, section.last_line)
        draft = replace(like, text=section.text, title=section.title)
        if layer and (found := re.match(rf"{_CONDITION}`(.+)`:\n", draft.text)):
            draft = replace(
                draft, text=draft.text[found.end() :], paths=tuple(found[1].split("`, `")), pinned=False
            )
        with reading.record(place):
            # What an export lists was a fact before, and so may use all of its budget.
            if reading.add(draft, place, section=None if layer else section):
                for each in section.statements:
                    check_links(reading, path, each.text, each.line)


def _item_alone(item: Statement) -> Section:
    width = len(item.text) - len(re.sub(r"\A\s*[-*+][^\S\n]{0,4}", "", item.text))
    text = re.sub(rf"\n {{1,{width}}}", "\n", item.text[width:])
    return Section(item.line, statements=(replace(item, text=text),))


def _without_secrets(reading: Reading, path: Path, section: Section) -> Section:
    """A secret costs its own passage, and those that would mean something else without that one."""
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
    for place, kind in kinds.items():
        statement = section.statements[place]
        reading.secrets.append(reading.place(path, statement.line, statement.last_line).problem(kind))
    return rest


def _within_size(reading: Reading, section: Section) -> Iterator[Section]:
    """A section that no file can hold is cut between its passages."""
    sizes = [_size(each.text) + 2 for each in section.statements]
    room = _most_bytes(reading) - _size(section.lead)
    places: set[int] = set()
    size = 0
    for passage in passages(section) if sum(sizes) > room else ():
        wanted = {*passage.context, *passage.own}
        if places and size + sum(sizes[place] for place in wanted - places) > room:
            yield section.only(places)
            section, places, size = replace(section, line=section.statements[passage.own[0]].line), set(), 0
        size += sum(sizes[place] for place in wanted - places)
        places |= wanted
    yield section.only(places) if places else section


def _most_bytes(reading: Reading) -> int:
    return int(reading.options.max_text_bytes * _FILE_ROOM)


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def write(entries: Sequence[Entry]) -> str:
    """A heading for each layer and an item for each entry, as dsh-memento's Markdown adapters have it."""
    parts = []
    for heading, layer in _LAYERS.items():
        texts = (_condition(entry) + entry.text for entry in entries if (entry.track, entry.scope) == layer)
        if items := ["- " + re.sub(r"\n(?=.)", "\n  ", text) for text in texts]:
            parts.append("\n".join([f"## {heading}", *items, ""]))
    return "\n".join(parts)


def _condition(entry: Entry) -> str:
    return f"{_CONDITION}`{'`, `'.join(entry.paths)}`:\n" if entry.paths else ""
