"""Choosing the sections and excerpts that become facts when a budget cannot hold all of a rule file."""

from collections.abc import Mapping

from wellkept.formats import rule_words
from wellkept.formats.passages import Passage, quotations
from wellkept.formats.sections import Section
from wellkept.rules.text import units


def choose(sections: Mapping[int, Section], room: int, room_for_bans: int) -> dict[int, Section]:
    """Each section that fits, or an excerpt from it, under the section's key. Rules are taken first."""
    if sum(units(section.text) for section in sections.values()) <= room:
        return dict(sections)
    chosen: dict[int, set[int]] = {}  # for each section, the indexes of the statements that are taken
    sizes: dict[int, int] = {}
    used = 0

    def take(key: int, indexes: tuple[int, ...], most: int) -> bool:
        nonlocal used
        wanted = {*chosen.get(key, ()), *indexes}
        size = units(sections[key].only(wanted).text)
        if fits := used - sizes.get(key, 0) + size <= most:
            used += size - sizes.get(key, 0)
            chosen[key], sizes[key] = wanted, size
        return fits

    parts = {key: list(quotations(section, room_for_bans)) for key, section in sections.items()}
    # Within a rank the shortest come first, so that one long paragraph does not crowd out ten rules.
    rules = sorted(
        (_urgency(each), len(section.only({*each.context, *each.own}).text), key, each.context + each.own)
        for key, section in sections.items()
        for each in parts[key]
        if _urgency(each)[0] < rule_words.OTHER
    )
    for (rank, is_inherited), _size, key, indexes in rules:
        take(key, indexes, room_for_bans if rank - is_inherited <= rule_words.BAN else room)
    for key in sorted(sections, key=lambda key: (_is_mostly_code(sections[key]), key not in chosen)):
        take(key, tuple(range(len(sections[key].statements))), room)
    # A section that is too large ever to fit is represented by its opening.
    for key in (key for key, section in sections.items() if units(section.text) > room / 2):
        for each in parts[key]:
            if not take(key, each.context + each.own, room):
                break
    return {key: sections[key].only(indexes) for key, indexes in chosen.items()}


def _urgency(passage: Passage) -> tuple[int, bool]:
    """A "never" in a label or heading ranks one step below a "never" in the passage itself."""
    return min((passage.rank, False), (passage.inherited + 1, True))


def _is_mostly_code(section: Section) -> bool:
    return 2 * sum(len(each.text) for each in section.statements if "```" in each.text) > len(section.text)
