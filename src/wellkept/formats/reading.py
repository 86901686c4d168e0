"""One pass over a source: what a format's reader is given, and where it puts what it finds."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from wellkept.formats import source
from wellkept.formats.sections import Section
from wellkept.formats.source import MAX_DATA_BYTES, MAX_INCLUDES, MAX_RECORDS, LimitExceeded
from wellkept.locales import _
from wellkept.model import Draft, Problem, Progress, Scope
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.secrets import find_secret
from wellkept.rules.text import MAX_TITLE, first_line, tidy, units
from wellkept.rules.times import parse_time
from wellkept.rules.validation import LAST_TIME, MAX_TAG, MAX_TAGS


class Options(Struct, frozen=True, kw_only=True):
    workspace: str | None = None  # that of the caller
    scope: Scope | None = None  # for records that name none
    max_text_bytes: int = 65536
    screen: bool = True  # leave secrets out
    check_links: bool = False
    hide_titles: bool = False  # other workspaces' titles must not show, even in a file's name
    own_vault: Path | None = None  # the vault that is being imported into
    progress: Progress | None = None


class RangeProblem(Problem, frozen=True, rename="camel"):
    """A problem that concerns several lines."""

    last_line: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}-{self.last_line}: {self.reason}"


class Place(Struct, frozen=True):
    """Where a record is in the source. In a database, `line` is the row."""

    path: str
    line: int | None = None
    last_line: int | None = None
    file: Path | None = None

    def problem(self, reason: str) -> Problem:
        if self.last_line and self.last_line != self.line:
            return RangeProblem(self.path, reason, self.line, self.last_line)
        return Problem(self.path, reason, self.line)


class Candidate(Struct, frozen=True):
    """A record that has been read, and may become an entry."""

    draft: Draft
    place: Place
    section: Section | None = None  # if it is from a rule file, where the budget decides what becomes a fact
    body: str | None = None  # if it is a note, its text without what the front matter adds
    mark: str = ""  # if it is a shared item, the short id of the entry that it was made from


class Reading:
    """`path` is a resolved file or folder; with `inline` text it is only a name."""

    def __init__(self, path: Path, options: Options, inline: str | None = None) -> None:
        self.path = path
        self.options = options
        self.inline = inline
        self.is_folder = inline is None and path.is_dir()
        self.root = path if self.is_folder else path.parent
        self.candidates: list[Candidate] = []
        self.problems: list[Problem] = []  # left out
        self.secrets: list[Problem] = []  # left out
        self.left_out: list[Problem] = []  # lines that are no memory, such as comments
        self.dead_links: list[Problem] = []
        self.remarks: list[Problem] = []  # worth knowing, but no fault
        self.files_read: set[Path] = set()
        self.files_damaged: set[Path] = set()  # they hold a record that cannot be read
        self.contents: dict[Path, str] = {}  # of the Markdown files
        self._records = 0
        self._includes = 0
        self._characters = 0

    @cached_property
    def magic(self) -> bytes:
        """The first bytes of a source that is one file."""
        if self.is_folder or self.inline is not None:
            return b""
        with source.open_regular(self.path) as file:
            return file.read(16)

    @cached_property
    def text(self) -> str:
        """All of a source that is one file."""
        if self.is_folder:
            raise Unreadable(_("This format is one file, not a folder."))
        if self.inline is not None:
            return self.inline
        limit = source.MAX_MARKDOWN_BYTES if source.is_markdown(self.path) else MAX_DATA_BYTES
        return source.read_text(self.path, limit)

    def text_of(self, path: Path) -> str:
        return self.text if path == self.path else source.read_text(path, source.MAX_MARKDOWN_BYTES)

    def place(self, path: Path | None = None, line: int | None = None, last_line: int | None = None) -> Place:
        file = path or self.path
        name = source.decoded_name("/".join(file.parts[len(self.root.parts) :]) or self.path.name)
        shown = _("(a file whose name holds a secret)") if find_secret(name) else name
        return Place(shown, line, last_line, file)

    def remark(self, reason: str, place: Place | None = None) -> None:
        """Tell the person something about a place, or else about the whole source."""
        self.remarks.append((place or self.place()).problem(reason))

    def leave_out(self, reason: str, path: Path, line: int, last_line: int | None = None) -> None:
        """Note lines that hold no memory, so that the preview accounts for every line."""
        self.left_out.append(self.place(path, line, last_line).problem(reason))

    def within_workspace(self, path: Path) -> Path | None:
        """A path relative to the caller's workspace, or None if it lies outside."""
        return path.relative_to(self._workspace) if path.is_relative_to(self._workspace) else None

    @cached_property
    def home(self) -> Path:
        return Path.home().resolve()

    @cached_property
    def _workspace(self) -> Path:
        return Path(self.options.workspace or os.devnull).resolve()

    def scope(self, usual: Scope) -> Scope:
        """The scope of records that name none."""
        return self.options.scope or usual

    def files(self, folder: Path) -> list[Path]:
        """Every file below a folder of the source."""
        walked = list(islice(source.walk(folder, self.options.own_vault), MAX_RECORDS + 1))
        if len(walked) > MAX_RECORDS:
            raise LimitExceeded(_("It has more than {limit} files.").format(limit=MAX_RECORDS))
        self.problems += [self.place(path).problem(reason) for path, reason in walked if reason]
        return [path for path, reason in walked if not reason]

    def report_progress(self, done: int, total: int, doing: str = "") -> None:
        if self.options.progress and (done % 200 == 0 or done == total):
            self.options.progress(doing or _("Reading"), done, total)

    @contextmanager
    def record(self, place: Place) -> Iterator[None]:
        """Read one record in this block. If it is unreadable, that is noted and the import continues."""
        self._records += 1
        source.check_record_count(self._records)
        try:
            yield
        except Unreadable as error:
            self.files_damaged.add(place.file or self.path)
            where = Place(place.path, error.line) if error.line else place
            self.problems.append(where.problem(error.reason))

    def count_include(self) -> None:
        self._includes += 1
        if self._includes > MAX_INCLUDES:
            raise LimitExceeded(_("It has more than {limit} includes.").format(limit=MAX_INCLUDES))

    def add(
        self,
        draft: Draft,
        place: Place,
        *,
        text_line: int | None = None,
        section: Section | None = None,
        body: str | None = None,
        mark: str = "",
    ) -> bool:
        """Keep a draft unless it holds a secret. `text_line` is where its text starts, if it is verbatim."""
        text = tidy(draft.text)
        if not text:
            raise Unreadable(_("It has no text."))
        self._check_size(text)
        # A `not_secret` draft passes here, but the gate accepts that mark only from a person.
        labels = (*(() if draft.not_secret else [draft.title]), *draft.tags, draft.id, draft.source)
        labels += (draft.preset, draft.session)
        if self.is_secret("\n".join(filter(None, (*labels, draft.project_path))), place):
            return False
        if not draft.not_secret and self.is_secret(text, place, text_line):
            return False
        title = draft.title.strip()
        if len(title) > MAX_TITLE:
            text = text if title in text else f"{title}\n\n{text}"
            title = first_line(title)
        tags = self._fitting_tags(draft.tags, place)
        draft = replace(draft, text=text, title=title, tags=tags)
        self.files_read.add(place.file or self.path)
        self.candidates.append(Candidate(draft, place, section, body, mark))
        return True

    def is_secret(self, text: str, place: Place, text_line: int | None = None) -> bool:
        """Whether this text must be left out; if so, that is noted."""
        self._check_size(text)
        kind = self.secret_in(text)
        if kind and text_line:
            lines = enumerate(text.split("\n"), text_line)
            line = next((number for number, line in lines if find_secret(line)), text_line)
            place = Place(place.path, line)
        if kind:
            self.secrets.append(place.problem(kind))
        self._characters += len(text)
        if self._characters > MAX_DATA_BYTES:
            reason = _("It has more than {limit} characters of text.")
            raise LimitExceeded(reason.format(limit=MAX_DATA_BYTES))
        return bool(kind)

    def secret_in(self, text: str) -> str | None:
        return find_secret(text) if self.options.screen else None

    def time(self, value: object, place: Place) -> int | None:
        """A time in any usual notation. An unclear one gives None and a remark, but the record is kept."""
        if value is None or value == "":
            return None
        try:
            return _milliseconds(value)
        except (ValueError, OverflowError):
            reason = _("A date is unclear and was not kept. Write it as YYYY-MM-DD.")
            self.remark(reason, place)
            return None

    def _check_size(self, text: str) -> None:
        limit = self.options.max_text_bytes
        if len(text) > limit or len(text.encode("utf-8", "surrogatepass")) > limit:
            raise Unreadable(_("It is larger than maxFileBytes ({limit}).").format(limit=limit))

    def _fitting_tags(self, tags: Iterable[str], place: Place) -> tuple[str, ...]:
        wanted = tuple(dict.fromkeys(tag.strip() for tag in tags if tag.strip()))
        kept = tuple(dict.fromkeys(map(as_tag, wanted)))[:MAX_TAGS]
        if kept != wanted:
            reason = _("Its tags were cut to {count} of {length} characters.")
            self.remark(reason.format(count=MAX_TAGS, length=MAX_TAG), place)
        return kept


def as_tag(text: str) -> str:
    tag = re.sub("[\x00-\x1f\x7f-\x9f]", " ", text[:MAX_TAG])
    while units(tag) > MAX_TAG:
        tag = tag[:-1]
    return tag.strip()


def _milliseconds(value: object) -> int:
    if isinstance(value, str) and value.isdecimal() and len(value) > 8:
        value = int(value)
    if isinstance(value, str):
        time = parse_time(value.strip())
    elif isinstance(value, int | float) and not isinstance(value, bool):
        time = int(value if value >= 1e11 else value * 1000)  # as milliseconds, 1e11 is 1973
    else:
        raise ValueError("no time")
    if not 0 <= time <= LAST_TIME:
        raise ValueError("out of range")
    return time
