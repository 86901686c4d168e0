"""The parts of a message that say what it is about, however much was pasted into it."""

from wellkept.search.text.terms import pattern

PASSAGE = 500  # characters: a paragraph, beyond which a text drifts to other subjects
READ = 10_000  # characters at each end, so that a huge message costs no more than a long one

_ERROR = r"(?:error|exception|fatal|failed|failure|panic|\berr)(?![a-z])|错误|异常|失败"


def passages(message: str) -> list[str]:
    """Its opening; its first and last lines, where people put their own words; its first and last errors."""
    if len(message) > 2 * READ:
        message = f"{message[:READ]}\n{message[-READ:]}"
    lines = [bare for line in message.splitlines() if (bare := line.strip().strip("`"))]
    if not lines:
        return []
    errors = [line[:PASSAGE] for line in lines if pattern(_ERROR).search(line.lower())]
    opening = "\n".join(lines)[:PASSAGE]
    return list(dict.fromkeys([opening, lines[0][:PASSAGE], lines[-1][-PASSAGE:], *errors[:1], *errors[-1:]]))
