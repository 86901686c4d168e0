"""Judging the statements of a rule file by their words, in English and Chinese.

These tests decide what is kept together and what gets room in the prompt first, but never what is stored.
"""

import re

from wellkept.rules.qualifiers import qualifies

UNSPACED = "[\u3040-\u30ff\u3400-\u9fff]"
NEVER, BAN, DUTY, OTHER = range(4)  # the ranks, the most urgent first

_RANKS = (
    r"\b(?:never|must ?n[o'’]t|forbidden|prohibited)\b|禁止|严禁|切勿|绝不|绝对不|永远不",
    r"\b(?:do ?n[o'’]?ts?|not allowed)\b|^[\W\d]{0,12}no\b|不要|不得|不准|不许|不允许|不能|请勿|禁用",
    r"\b(?:must|always|avoid|should ?n[o'’]t)\b|^[\W\d]{0,12}(?:important|critical)\b"
    r"|必须|务必|始终|一律|一定要|避免|只能|重要",
)
_COLON = r"[:：][*_\s]{0,4}\Z"
_ALL_BOLD = r"\A[-*+\s]{0,4}(?:(\*\*|__)[^*_\n]+(?<![.。!！])\1|【.+】|<[\w -]+>)\Z"
# A short line that says "never" without saying what, or that only sets a condition.
_OPEN_ENDED = (
    r"\A.{0,60}(?:\b(?:never|not|don['’]ts?|forbidden|prohibited|avoid)(?: do| things| actions)?"
    r"|(?:禁止|严禁|不要做)(?:事项|的事|行为)?)\W{0,12}\Z"
    r"|\A\W{0,4}(?:(?:applies )?only (?:for|to|in|on|when)\b|[仅只]适用)"
)
_REFERS_FORWARD = r"\b(?:following|follows|below|these)\b|以下|下列|如下|下面"
_REFERS_ELSEWHERE = (
    rf"{_REFERS_FORWARD}|\b(?:this|those|them|here|above|next|rest|listed|anything|everything|(?:sub)?sections?)\b"
    r"|本节|本文|本章|[这此]|后面|其余|所列"
)
# Only openings that are known to be safe are listed, so a text with unforeseen words is kept together.
_INSTRUCTION = (
    r"\A[\W\d]{0,12}(?:(?:(?:always|never|do not|don['’]t|avoid) \S+|use|prefer|be|keep|write|run|add|ask"
    r"|answer|reply|follow|check|make|put|name|sort|document|ensure|include|handle|validate) \S"
    r"|(?:始终|总是|必须|务必|不要|禁止|严禁|避免|使用|优先|保持|用)(?![的法户于]).{2})"
)
_DESCRIPTION = (
    r"\A(?:You are an? |你是一|\S+ is an? |(?:An?|The) (?:(?!rules? )\S+ ){1,4}(?:and|built|written) )"
)
# What Claude Code's /init writes, an include, a link's definition and a badge.
_NO_RULE = (
    r"\A(?:This file provides guidance to [\w ]+(?:\(\S+\) )?when working with code in this repository\."
    r"|(?:(?:@\S+|\[\S+\]: \S+|\[?!\[[^]]*\]\S+)\s*+)++)\Z"
)
_TITLE = (
    r"(?:\W|agents?|claude|gemini|copilot|md|ai|the|for|and|project|repo(?:sitory)?|general|cod(?:e|ing)|style"
    r"|development|contribut(?:or|ing)|security|best|practices|guide(?:lines)?|standards|instructions|rules"
    r"|conventions|项目|通用|开发|编码|代码|规范|规则|指南|说明|约定)*+"
)
_CONDITION = (
    r"\b(?:only|none|unless|except|outdated|obsolete|deprecated|wrong|avoid|banned)\b"
    r"|\A(?:when|if)\b|[仅只]|废弃|避免"
)
_REFERS_BACK = r"\b(?:the|these|listed|rules?|items?) above\b|\b(?:none|any|all) of these\b|以上(?!版本)|上述"
_CONTINUES = (
    r"\A[\W\d]{0,12}(?:(?:(?:an? |the |one )?except(?:ions?)?|unless|otherwise|however|but|instead"
    r"|then|or|and|this|that|it)\b|除非|但|否则|例外|然后|不过)"
)


def rank(text: str) -> int:
    return next((level for level, words in enumerate(_RANKS) if _has(words, text)), OTHER)


def is_ban(text: str) -> bool:
    return rank(text) <= BAN


def is_incomplete(text: str) -> bool:
    """Whether it means nothing without what follows, as "Never:" does."""
    is_short = may_be_label(text.rstrip(".。"))
    return _has(_COLON, text) or _has(_OPEN_ENDED, text) or (is_short and _has(_REFERS_FORWARD, text))


def is_label(text: str) -> bool:
    return is_incomplete(text) or _has(_ALL_BOLD, text)


def may_be_label(text: str) -> bool:
    return len(text) < 80 and "\n" not in text and not text.endswith((".", "。", "!", "！", ";", "；"))


def governs_what_follows(text: str) -> bool:
    """Whether it would change the meaning of the sections below it."""
    return limits_what_follows(text) or is_label(text)


def limits_what_follows(text: str) -> bool:
    """Whether it bans what follows, or sets a condition for it."""
    referring = (each for each in re.split(r"[.!?]\s|[。！]", text) if _has(_REFERS_ELSEWHERE, each))
    return _has(_OPEN_ENDED, text) or any(is_ban(each) or _has(_CONDITION, each) for each in referring)


def is_plain_instruction(text: str) -> bool:
    """Whether it is one whole instruction, which refers to no other statement."""
    is_several = _has(r"[.!?;]\s+\S|[。！；]\s*\S", text)
    return _has(_INSTRUCTION, text) and not (is_several or is_label(text) or _has(_REFERS_ELSEWHERE, text))


def stands_alone(text: str) -> bool:
    """Whether it shows no sign of a ban, a condition or a tie to another statement."""
    is_tied = is_label(text) or continues(text) or _has(_REFERS_ELSEWHERE, text)
    return is_plain_instruction(text) or not (is_tied or qualifies(text))


def governs_nothing(text: str) -> bool:
    """Whether it is plainly an instruction of its own, or only says what the project or its reader is."""
    return (
        is_plain_instruction(text)
        or _has(_NO_RULE, text)
        or (_has(_DESCRIPTION, text) and stands_alone(text))
    )


def is_mere_title(heading: str, project: str) -> bool:
    """Whether it is the project's name or as general as "Coding Standards", unlike "Windows Standards"."""
    rest = re.sub(rf"(?i)\b{re.escape(project)}\b", "", heading)
    return _has(rf"\A{_TITLE}\Z", rest) and not qualifies(heading)


def governs_what_precedes(text: str) -> bool:
    return _has(_REFERS_BACK, text)


def continues(text: str) -> bool:
    """Whether it continues the statement before it, as an exception does."""
    return _has(_CONTINUES, text)


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None
