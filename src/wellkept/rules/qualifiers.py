"""Whether a heading, a label or a parent item changes the meaning of the statements under it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from wellkept.rules.markdown.outline import Block

# Plain lists, because a pattern of this size would take each hook several milliseconds to compile.
_LIMITING_WORDS = frozenset(
    """no not non none never nor cannot dont donts without avoid stop bad wrong incorrect worst poor ban
    bans banned anti refrain deny denied denylist blocked blocklist unsafe unsupported unacceptable harmful
    risky smell smells myth myths trap traps restricted disabled illegal invalid taboo taboos instead ignore
    skip remove removed break breaks broken deprecated obsolete outdated legacy old planned proposed todo
    ask approval permission if when whenever unless only except before after until nie niemals nicht kein
    keine verboten vermeiden jamais pas nunca não evite mai vietato nooit niet""".split()  # noqa: SIM905
)
_LIMITING_SUBSTRINGS = (
    *"""n't n’t antipattern forbid prohibi proibid disallow discourag reject refuse blacklist danger mistake
    pitfall violation former previous example interdit éviter evitar
    避免 反例 反面 反模 红线 紅線 黑名 危险 危險 示例 如果 除非""".split(),  # noqa: SIM905
    *("red flag", "red line", "off limits", "off-limits", "out of scope"),
    *"不别別勿禁莫忌错錯误誤旧舊废廢弃若仅僅❌🚫⛔✗✘✖❎👎🛑",
)
_LIMITING_ENDINGS = tuple("时時前后後")
# No words are listed for these scripts, so any text in them may be a ban.
_UNKNOWN_SCRIPTS = (("\u0370", "\u1fff"), ("\u3040", "\u30ff"), ("\uac00", "\ud7af"))
_NEUTRAL = frozenset(
    """rule rules convention conventions guideline guidelines guide standards instructions preferences notes
    code coding style commands tooling tools workflow general common important key project team shared
    memory and the my our claude agents md 规则 规范 约定 准则 指南 说明 偏好 代码 编码 风格 命令 工具 通用
    常用 基本 重要 项目 团队 记忆""".split()  # noqa: SIM905
)


@lru_cache(maxsize=1024)
def qualifies(text: str) -> bool:
    """Whether a heading or an opening line may forbid what follows it, or set a condition for it."""
    text = text.lower()
    if not _LIMITING_WORDS.isdisjoint(re.findall("[a-zã]+", text)):
        return True
    if any(part in text for part in _LIMITING_SUBSTRINGS):
        return True
    signs = () if text.isascii() else set(text)
    is_unknown = any(first <= sign <= last for sign in signs for first, last in _UNKNOWN_SCRIPTS)
    return is_unknown or text.rstrip(" :：，").endswith(_LIMITING_ENDINGS)


@lru_cache(maxsize=1024)
def is_neutral(text: str) -> bool:
    """Whether it has only words that are known to leave the meaning of what follows unchanged."""
    unnumbered = re.sub(r"^\d\d?[.)、]", "", text.lower())
    return _NEUTRAL.issuperset(re.findall(r"[a-z]+|[^\W_]{2}|[^\s.,:：*_&/、-]", unnumbered))


def title_of(blocks: Sequence[Block]) -> int | None:
    """The index of a document's title, which is its first heading if no other is of level 1."""
    headings = [index for index, block in enumerate(blocks) if block.level]
    tops = [index for index in headings if blocks[index].level == 1]
    return tops[0] if tops and tops == headings[:1] else None
