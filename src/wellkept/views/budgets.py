"""How full the budgets for facts are."""

import math

from wellkept.model import Usage
from wellkept.rules import wording
from wellkept.rules.budgets import TIGHT
from wellkept.rules.lines import Line, Span

BAR_WIDTH = 20


def summary(usage: Usage) -> str:
    return f"{usage.used}/{usage.limit}  {wording.layer(usage.track, usage.scope)}"


def is_tight(usage: Usage) -> bool:
    return usage.used >= TIGHT * usage.limit


def bar(usage: Usage) -> Line:
    filled = min(BAR_WIDTH, math.ceil(BAR_WIDTH * usage.used / usage.limit))
    used = Span("#" * filled, "warning" if is_tight(usage) else "added")
    return [Span("["), used, Span("." * (BAR_WIDTH - filled), "quiet"), Span(f"] {summary(usage)}")]
