"""The smallest parts of a section that can be quoted without changing what they say."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from wellkept.formats import rule_words
from wellkept.formats.sections import Section, Statement


class Passage(Struct, frozen=True):
    """Statements of a section, by their places in it."""

    own: tuple[int, ...]
    context: tuple[int, ...]  # the labels that it stands under
    rank: int
    is_complete: bool = True  # false for a label, which says nothing without what follows


def passages(section: Section) -> list[Passage]:
    statements = section.statements
    if any(each.kind != "code" and rule_words.governs_what_precedes(each.text) for each in statements[1:]):
        return [Passage(tuple(range(len(statements))), (), rule_words.rank(section.text))]
    found = []
    # From the outside in: a label of labels, a label, the words before a list, and a label within the list.
    labels: dict[int, Passage] = {}
    runs, lead_rank = list(_runs(statements)), rule_words.rank(section.lead)
    for run, following in zip(runs, [*runs[1:], ()], strict=False):
        first, last = statements[run[0]], statements[run[-1]]
        after = statements[following[0]] if following else None
        depth = _depth(first, last, after)
        replaced = depth if depth is not None else 4 if first.is_item else 2
        labels = {level: label for level, label in labels.items() if level < replaced}
        worded = (statements[place].text for place in run if "```" not in statements[place].text[:8])
        rank = rule_words.rank("\n".join(worded))
        if first.is_item:  # under "Never", each item is a ban
            rank = min(rank, lead_rank, *(label.rank for label in labels.values()))
        opens_list = after and after.is_item and not last.is_item
        is_complete = not (opens_list or (after and rule_words.is_incomplete(last.text)))
        context = tuple(place for label in labels.values() for place in label.own)
        found.append(Passage(run, context, rank, is_complete))
        if depth is not None:
            closing = last.text.rpartition("\n")[2]
            labels[depth] = Passage(run if len(run) < 4 else (run[0], run[-1]), (), rule_words.rank(closing))
    return found


def are_independent(section: Section) -> bool:
    """Whether it is only a list, none of whose items leans on another."""
    is_list = all(each.kind == "bullet" for each in section.statements)
    return is_list and all(len(each.own) == 1 and not each.context for each in passages(section))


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
