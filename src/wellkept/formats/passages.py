"""The smallest parts of a section that can be quoted without changing what they say."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, zip_longest

from msgspec import Struct
from msgspec.structs import replace

from wellkept.formats import rule_words
from wellkept.formats.sections import Section, Statement

# Labels nest in this order, from the outside in. A new label ends those at its own depth and deeper.
_LABEL_OF_LABELS, _LABEL, _BEFORE_LIST, _LABEL_IN_LIST = range(4)


class Passage(Struct, frozen=True):
    """Statements of a section, given by their indexes."""

    own: tuple[int, ...]
    context: tuple[int, ...]  # the labels that it stands under
    rank: int  # how urgent its own words are
    inherited: int = rule_words.OTHER  # the rank of its labels; under "Never", each item is a ban
    is_complete: bool = True  # false for a label, which says nothing without what follows


def passages(section: Section) -> list[Passage]:
    statements = section.statements
    if any(each.kind != "code" and rule_words.governs_what_precedes(each.text) for each in statements[1:]):
        return [Passage(tuple(range(len(statements))), (), rule_words.rank(section.text))]
    found = []
    labels: dict[int, Passage] = {}  # the open ones, by depth
    groups = list(_groups(statements))
    above = (*section.headings, *filter(rule_words.governs_what_follows, section.introductions))
    heading_rank = rule_words.rank("\n".join(above))
    for group, following in zip_longest(groups, groups[1:]):
        first, last = statements[group[0]], statements[group[-1]]
        after = statements[following[0]] if following else None
        depth = _label_depth(first, last, after)
        if depth is not None or not first.is_item:  # a paragraph ends the list before it
            ended = _BEFORE_LIST if depth is None else depth
            labels = {level: label for level, label in labels.items() if level < ended}
        prose = (statements[index].text for index in group if "```" not in statements[index].text[:8])
        rank = rule_words.rank("\n".join(prose))
        ranks = [heading_rank, *(label.rank for label in labels.values())]
        inherited = min(ranks) if first.is_item else rule_words.OTHER
        opens_list = after and after.is_item and not last.is_item
        is_complete = not (opens_list or (after and rule_words.is_incomplete(last.text)))
        context = tuple(index for label in labels.values() for index in label.own)
        found.append(Passage(group, context, rank, inherited, is_complete))
        if depth is not None:
            closing = last.text.rpartition("\n")[2]
            quoted = group if len(group) < 4 else (group[0], group[-1])  # a long label is given by its ends
            labels[depth] = Passage(quoted, (), rule_words.rank(closing))
    return found


def quotations(section: Section, most: int) -> Iterator[Passage]:
    """The passages that fit an excerpt of `most` characters, each with the prose that may limit it.

    Nothing marks how far a paragraph's conditions reach. So prose is quoted without gaps, from the first
    paragraph that may set one to the paragraph after the passage. A list item is quoted with its labels and
    the paragraphs just before its list.
    """
    statements = section.statements
    ends = [0, *accumulate(len(each.text) for each in statements)]
    start: int | None = None
    paragraphs: list[Passage] = []
    parts = passages(section)
    for each, after in zip_longest(parts, parts[1:]):
        first, last = each.own[0], each.own[-1]
        if statements[first].is_item:
            prose = [index for paragraph in paragraphs for index in paragraph.own]
        else:
            paragraphs = [*paragraphs[-2:], each] if first and not statements[first - 1].is_item else [each]
            if start is None and _may_govern(statements[first]):
                start = first
            if after and after.is_complete and _may_govern(statements[after.own[0]]):
                last = after.own[-1]
            if ends[last + 1] - ends[first if start is None else start] > most:
                continue
            prose = list(range(first if start is None else start, last + 1))
        if each.is_complete:
            yield replace(each, context=(*each.context, *prose))


def _may_govern(statement: Statement) -> bool:
    return not (statement.is_item or rule_words.governs_nothing(statement.text))


def are_independent(section: Section, *, are_entries: bool) -> bool:
    """Whether each item of a list can be an entry. The test is lax if the items were given as entries."""
    is_whole = rule_words.stands_alone if are_entries else rule_words.is_plain_instruction
    return all(each.kind == "bullet" and is_whole(each.text) for each in section.statements)


def _groups(statements: Sequence[Statement]) -> Iterator[tuple[int, ...]]:
    """The statements in groups, where an example, a table or an exception joins the statement before it."""
    start = 0
    for index, statement in enumerate(statements):
        if index and statement.kind != "code" and not rule_words.continues(statement.text):
            yield tuple(range(start, index))
            start = index
    if statements:
        yield tuple(range(start, len(statements)))


def _label_depth(first: Statement, last: Statement, after: Statement | None) -> int | None:
    """The depth at which a group of statements is a label for what comes `after`. None if it is no label."""
    if after is None:
        return None
    if last.is_item:
        return _LABEL_IN_LIST if rule_words.is_label(last.text) else None
    # "See the following" means the example or table in its own group. A ban may still reach further.
    is_resolved = first is not last and not rule_words.is_ban(first.text)
    if rule_words.is_label(last.text) or (rule_words.governs_what_follows(first.text) and not is_resolved):
        is_next_a_label = rule_words.is_label(after.text) or rule_words.may_be_label(after.text)
        return _LABEL_OF_LABELS if is_next_a_label and last.kind == after.kind == "prose" else _LABEL
    if after.is_item:
        return _BEFORE_LIST
    return _LABEL if first is last and rule_words.may_be_label(last.text) else None
