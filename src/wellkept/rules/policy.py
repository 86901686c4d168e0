"""Which policy governs a plan."""

from wellkept.config import Config
from wellkept.model import Entry, Plan, Policy

_STRICTEST_FIRST = ("off", "ask", "auto")


def policy_for(plan: Plan, config: Config) -> tuple[Policy, str]:
    """The strictest policy over a plan's changes, and the setting that it comes from."""
    found = {_governing(side, plan.caller.source, config) for change in plan.changes for side in change.sides}
    return min(found, key=lambda pair: (_STRICTEST_FIRST.index(pair[0]), pair[1]), default=("ask", ""))


def is_switched_off(source: str, config: Config) -> bool:
    return config.write_policies.get(f"source:{source}") == "off"


def _governing(entry: Entry, source: str, config: Config) -> tuple[Policy, str]:
    for key in (f"source:{source}", f"{entry.track}/{entry.scope}"):
        if key in config.write_policies:
            return config.write_policies[key], f"writePolicies[{key}]"
    return config.write_policy, "writePolicy"
