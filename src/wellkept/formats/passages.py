"""The smallest parts of a section that can be quoted without changing what they say."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, zip_longest

from msgspec import Struct
from msgspec.structs import replace

from wellkept.formats import rule_words
from wellkept.formats.sections import Section, Statement


class Passage(Struct, frozen=True):
    """Statements of a section, by their places in it."""

    own: tuple[int, ...]
    context: tuple[int, ...]  # the labels that it stands under
    rank: int  # by its own words
    inherited: int = rule_words.OTHER  # under "Never", each item is a ban
    is_complete: bool = True  # false for a label, which says nothing without what follows


def passages(section: Section) -> list[Passage]:
    statements = section.statements
    if any(each.kind != "code" and rule_words.governs_what_precedes(each.text) for each in statements[1:]):
        return [Passage(tuple(range(len(statements))), (), rule_words.rank(section.text))]
    found = []
    # From the outside in: a label of labels, a label, the words before a list, and a label within the list.
    labels: dict[int, Passage] = {}
    runs = list(_runs(statements))
    above = (*section.headings, *filter(rule_words.governs_what_follows, section.introductions))
    lead_rank = rule_words.rank("\n".join(above))
    for run, following in zip(runs, [*runs[1:], ()], strict=False):
        first, last = statements[run[0]], statements[run[-1]]
        after = statements[following[0]] if following else None
        depth = _depth(first, last, after)
        replaced = depth if depth is not None else 4 if first.is_item else 2
        labels = {level: label for level, label in labels.items() if level < replaced}
        worded = (statements[place].text for place in run if "```" not in statements[place].text[:8])
        rank = rule_words.rank("\n".join(worded))
        ranks = [lead_rank, *(label.rank for label in labels.values())]
        inherited = min(ranks) if first.is_item else rule_words.OTHER
        opens_list = after and after.is_item and not last.is_item
        is_complete = not (opens_list or (after and rule_words.is_incomplete(last.text)))
        context = tuple(place for label in labels.values() for place in label.own)
        found.append(Passage(run, context, rank, inherited, is_complete))
        if depth is not None:
            closing = last.text.rpartition("\n")[2]
            labels[depth] = Passage(run if len(run) < 4 else (run[0], run[-1]), (), rule_words.rank(closing))
    return found


def quotations(section: Section, most: int) -> Iterator[Passage]:
    """The passages that can stand in an excerpt of `most` characters, each with the prose that may govern it.

    Nothing marks how far a paragraph reaches. So prose is quoted without a gap, from the first paragraph that
    may govern to the one after the passage. A list has its labels, and the paragraphs just before it.
    """
    statements = section.statements
    ends = [0, *accumulate(len(each.text) for each in statements)]
    start: int | None = None
    paragraphs: list[Passage] = []
    parts = passages(section)
    for each, after in zip_longest(parts, parts[1:]):
        first, last = each.own[0], each.own[-1]
        if statements[first].is_item:
            prose = [place for paragraph in paragraphs for place in paragraph.own]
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
    """Whether it is only a list of plainly whole statements. What dsh-memento's adapters are given is one."""
    is_whole = rule_words.stands_alone if are_entries else rule_words.is_plain_order
    return all(each.kind == "bullet" and is_whole(each.text) for each in section.statements)


def _runs(statements: Sequence[Statement]) -> Iterator[tuple[int, ...]]:
    """An example, a table or an exception stays with the statement before it."""
    start = 0
    for place, statement in enumerate(statements):
        if place and statement.kind != "code" and not rule_words.continues(statement.text):
            yield tuple(range(start, place))
            start = place
    if statements:
        yield tuple(range(start, len(statements)))


def _depth(first: Statement, last: Statement, after: Statement | None) -> int | None:
    """How far out a run stands as a label, or None if it is none."""
    if after is None:
        return None
    if last.is_item:
        return 3 if rule_words.is_label(last.text) else None
    is_answered = (
        first is not last and rule_words.rank(first.text) > rule_words.BAN
    )  # by its example or table
    if rule_words.is_label(last.text) or (rule_words.governs_what_follows(first.text) and not is_answered):
        heads_labels = after.kind == "prose" and (
            rule_words.is_label(after.text) or rule_words.may_be_label(after.text)
        )
        return 0 if heads_labels and last.kind == "prose" else 1
    if after.is_item:
        return 2
    return 1 if first is last and rule_words.may_be_label(last.text) else None
