"""Recognises credentials by the shape of the value. Talk about passwords and keys is no secret.

Every write and every adopted file comes through here, so a pattern is compiled and run only when
a substring test finds one of its markers. Repeats are bounded or cannot be re-entered: time is linear.
"""

import re
from collections.abc import Callable, Iterator
from itertools import starmap

from wellkept.locales import N_, _

# Tokens that announce themselves: the issuer, how such a token starts, and what follows.
_ISSUED = (
    ("Anthropic", "sk-ant-", r"[\w-]{24,200}"),
    ("OpenAI", "sk-proj- sk-svcacct- sk-admin-", r"[\w-]{24,200}"),
    ("OpenRouter", "sk-or-v1-", r"\w{32,200}"),
    ("OpenAI/DeepSeek", "sk-", r"(?:[a-z]{2,4}-)?[A-Za-z0-9]{20,200}"),
    ("GitHub", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{20,200}"),
    ("GitHub", "github_pat_", r"\w{22,200}"),
    ("GitLab", "glpat- gldt- glrt- glptt-", r"[\w-]{20,200}"),
    ("AWS", "AKIA ASIA", r"[A-Z0-9]{16}\b"),
    ("Alibaba Cloud", "LTAI", r"[A-Za-z0-9]{12,24}\b"),
    ("Tencent Cloud", "AKID", r"[A-Za-z0-9]{32,40}\b"),
    ("Volcengine", "AKLT", r"[\w-]{32,200}"),
    ("Google", "AIza", r"[\w-]{30,200}"),
    ("Google", "GOCSPX- ya29.", r"[\w-]{24,200}"),
    ("Slack", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", r"\d[\w-]{15,200}"),
    ("Slack", "hooks.slack.com/services/", r"\w{6,16}/\w{6,16}/\w{20,200}"),
    ("Discord", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", r"\d{15,22}/[\w-]{40,200}"),
    ("Feishu", "open-apis/bot/v2/hook/", r"[0-9a-f-]{36}"),
    ("WeCom", "webhook/send?key=", r"[0-9a-f-]{36}"),
    ("Stripe", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{16,200}"),
    ("npm", "npm_", r"[A-Za-z0-9]{30,200}"),
    ("PyPI", "pypi-Ag", r"[\w-]{40,200}"),
    ("RubyGems", "rubygems_", r"[0-9a-f]{48}"),
    ("Docker", "dckr_pat_", r"[\w-]{24,200}"),
    ("Hugging Face", "hf_", r"[A-Za-z0-9]{30,200}"),
    ("Groq", "gsk_", r"[A-Za-z0-9]{40,200}"),
    ("xAI", "xai-", r"[A-Za-z0-9]{40,200}"),
    ("Perplexity", "pplx-", r"[A-Za-z0-9]{40,200}"),
    ("Replicate", "r8_", r"[A-Za-z0-9]{36,200}"),
    ("SendGrid", "SG.", r"[\w-]{16,32}\.[\w-]{30,200}"),
    ("Twilio", "SK", r"[0-9a-f]{32}\b"),
    ("Shopify", "shpat_ shpss_ shpca_", r"[0-9a-fA-F]{32}"),
    ("DigitalOcean", "dop_v1_ doo_v1_", r"[0-9a-f]{64}"),
    ("Databricks", "dapi", r"[0-9a-f]{32}"),
    ("Square", "sq0atp- sq0csp-", r"[\w-]{22,200}"),
    ("Square/Meta", "EAAA EAAB EAAC EAAG", r"[\w-]{56,200}"),
    ("Mailgun", "key-", r"(?<![-_]key-)[0-9a-f]{32}\b"),
    ("Mailchimp", "-us", r"(?<=[0-9a-f]{32}-us)\d{1,2}\b"),
    ("Azure", "&sig= ?sig=", r"[\w%+/]{40,200}"),
    ("Grafana", "glsa_ glc_", r"[\w+/]{32,200}"),
    ("Figma", "figd_", r"[\w-]{36,200}"),
    ("Doppler", "dp.pt. dp.st.", r"[\w.-]{40,200}"),
    ("Vault", "hvs.", r"[\w-]{24,200}"),
    ("Linear", "lin_api_", r"[A-Za-z0-9]{32,200}"),
    ("Notion", "ntn_ secret_", r"[A-Za-z0-9]{40,200}"),
    ("Atlassian", "ATATT3", r"[\w=-]{40,200}"),
    ("Postman", "PMAK-", r"[0-9a-f-]{50,200}"),
    ("Supabase", "sbp_ sb_secret_", r"[\w-]{30,200}"),
    ("Tailscale", "tskey-", r"[a-z]{3,10}-\w{8,24}-\w{16,200}"),
    ("age", "AGE-SECRET-KEY-1", r"[A-Z0-9]{50,200}"),
    ("JWT", "eyJ", r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{16,200}"),
    ("Telegram", ":AA", r"(?<=\d{8}:AA)[\w-]{32,34}(?![\w-])"),
)
_STARTS = tuple((start, issuer, rest) for issuer, starts, rest in _ISSUED for start in starts.split())

_PRIVATE_KEY = (
    r"PRIVATE KEY(?: BLOCK)?-----(?:[\s>]|\\[rn]|[A-Za-z-]{4,12}: [^\n]{1,80}){0,80}+"
    r"(?:[\w+/]{16}|MII|[\w+/=]{4,15}\s{1,4}-----END)"
)
_URL_PASSWORD = r"://([^\s/:@]{0,100}+:[^\s/]{3,200})@[\w\[]"
_DISCORD_BOT = r"\b[MNO][DTjz][\w-]{21,26}\.[\w-]{6}\.[\w-]{27,40}"
_HEADER = r"(?i)(?:bearer|authorization\W{1,4}(?:basic|token))[ \t]{1,4}([\w.~+/=-]{12,200})"
_COMMAND = (
    r"(?:mysql\w{0,5} [^\n]{0,80}? -p|sshpass -p ?|curl [^\n]{0,120}?(?:-u|--user) ['\"]?[\w.@-]{1,60}:)"
    r"['\"]?([!#-&(-_a-~]{6,200})"
)

_PASSWORD_LABELS: tuple[str, ...] = ("password", "passwd", "passphrase", "passcode", "pwd", "pass")
_PASSWORD_LABELS += ("密码", "密碼", "口令", "パスワード", "비밀번호")
_KEY_LABELS: tuple[str, ...] = ("secret", "token", "key", "credential", "_auth", '"auth')
_KEY_LABELS += ("密钥", "秘钥", "私钥", "密鑰", "金鑰", "令牌", "凭证", "授权码")
# What stands between a label and its value: `": "`, ` for staging is `, `是`.
_AFTER_LABEL = (
    r"(?i)(?:_base|[_-]?(?:prod|dev|test|\d))?[\"'`*\]]{0,3}"
    r"(?P<link>(?: (?:for|of|to|on)(?: [\w.@-]{1,30}){1,4}?(?= is | was |: ))?"
    r"(?:[ \t]{0,8}(?::=|=>|[:=：＝])|>(?=[^<\s]{6,200}</)| (?:is|was)(?: now| set to)?:? | to )"
    r"| ?(?:就?是|[改设設]?置?[为為]|[改设]成|は|는)[:：]?| )?"
    r"[ \t*]{0,8}(?:(?<=[:：])\n[ \t]{1,8})?[\"'`“‘「]?(?P<value>[!#-&(-_a-~]{6,200})"
)
# A key that is named like this is a credential; other keys index caches and dictionaries.
_CREDENTIAL_KEY = r"(?i)(?:api|app|access|secret|private|auth|encryption|master|license)[ _-]?key$"
_HARMLESS_OWNER = r"(?i)(?:public|publishable|pub|site|host|cache|page|next|idempotency)[ _-]?$"

_PLACEHOLDER = (
    r"(?i)x{5}|\*{3}|\.{3}|0{10}|example|placeholder|redacted|change[_-]?me|dummy"
    r"|(?<![a-z0-9])(?:your|replace|insert)(?:[_-]|api|pass|token|key|secret)|[_-]here$"
)
_REFERENCE = (
    r"\$[{(]|\$[A-Za-z_]+\d?$|\$[A-Z_][A-Z_\d]+\b|\$env:|\$(?:2[aby]|argon2\w*|[56])\$|%\w+%|%\(|#?\{|<|\[|--"
    r"|[A-Za-z_][A-Za-z_.]{2,}\d{0,3}(?:\(|\[[\w+-]*$)|[A-Za-z_]\.[a-z]+\("  # code
    r"|0x[0-9a-fA-F]{40}$"  # a contract's address
    r"|[A-Za-z_]+\d{0,3}(?:(?:\.|::)[A-Za-z_]+(?:\d{1,3}(?:_[A-Za-z_]+)?)?)+$"  # an attribute
    r"|[A-Z]+\d{0,2}(?:_[A-Z]*\d{0,4})+$"  # the name of a variable
    r"|[a-z]+://|arn:|[~.]{1,2}[/\\]|[A-Za-z]:[/\\]|/?[a-z_.][a-z\d_.-]*(?:/[a-z\d_.-]+)+/?$"  # a place
    r"|[\w.-]+\.(?:pem|key|pub|p12|txt|json|ya?ml|env|com|org|net|cn)$|[a-z-]+=[a-z\d]{0,8}$"
    r"|v?\d+(?:[.:/-]\d+)+\w{0,2}$"  # a version, date or range
)
_TECHNICAL = (
    r"(?i)(?:^|[_-])(?:(?:sha|md|aes|rsa|base|utf|[hre]s|ed|x|sm|argon|pbkdf|oauth|u?int|uuidv?|erc|pkcs|[co]l?)"
    r"-?\d{1,5}(?:id|k|url|token)?|1password|\d+-?(?:bits?|bytes?|char\w*|digits?|hours?|days?|min\w*))(?:$|[_/+:-])"
)
_STOCK_PASSWORD = (
    r"(?i)(?:my|db|the)?[_-]?(?:pass(?:word|wd)?|pwd|secret|token)|root|admin|guest|test|dev|postgres"
    r"|(?-i:[A-Z_]+)|\d+[?#].*"  # a variable, or a port
)
_WORDS = r"[A-Za-z][a-z]*\d{0,4}(?:[_-](?:[A-Za-z][a-z]*\d{0,4}|\d{1,4}))+"


def find_secret(text: str) -> str | None:
    """The kind of the first credential in `text`, never its value."""
    for start, issuer, rest in _STARTS:
        # Looking for one character is several times quicker than looking for a string.
        if start[-1] in text and start in text and _has_token(text, start, rest):
            return _("{issuer} credential").format(issuer=issuer)
    for markers, pattern, is_secret, kind in _IN_CONTEXT:
        found = re.findall(pattern, text, re.ASCII) if any(marker in text for marker in markers) else ()
        if any(map(is_secret, found)):
            return _(kind)
    return _labelled(text)


def _has_token(text: str, start: str, rest: str) -> bool:
    prefix = re.escape(start)
    inside_word = r"[\w-]" if start == "eyJ" else "[A-Za-z0-9]"
    boundary = f"(?<!{inside_word}{prefix})" if start[0].isalpha() else ""
    tokens = re.finditer(prefix + boundary + rest, text, re.ASCII)
    # AWS's sample key ends so, and has a real one's shape. When in doubt, refuse.
    return any(not re.search(_PLACEHOLDER, token[0].removesuffix("EXAMPLE")) for token in tokens)


def _labelled(text: str) -> str | None:
    lowered = text.replace("İ", "I").lower()  # the one letter that grows when lowered, moving offsets
    if any(starmap(_follows_password_label, _values(text, lowered, _PASSWORD_LABELS))):
        return _("password")
    if any(starmap(_follows_key_label, _values(text, lowered, _KEY_LABELS))):
        return _("key or token")
    return None


def _follows_password_label(before: str, link: str, value: str) -> bool:
    """The vaguer the label and the link, the more the value itself must look like a password."""
    is_vague = link.strip() in ("", "to")
    if before.endswith("pass"):
        if before[-5:-4].isalpha() or link.strip() not in (":", "="):
            return False  # the verb, or `bypass`
        is_vague = len(value) < 8
    if link == "=" and re.fullmatch("[a-z]{12,}", value):
        return "password" not in value and _is_literal(value)
    return _is_password(value) and (not is_vague or _kinds_of_character(value) >= 3)


def _follows_key_label(before: str, link: str, value: str) -> bool:
    if re.search(_HARMLESS_OWNER, before.removesuffix("key").removesuffix("token")):
        return False
    if before.endswith("key") and not re.search(_CREDENTIAL_KEY, before):
        in_variable = before.endswith("_key") and link == "=" and value.isalnum() and len(value) >= 32
        return len(value) >= 20 and (in_variable or _is_random(value)) and _is_key(value)
    shortest = {"=": 6, "": 20}.get(link.strip(), 12)
    return len(value) >= shortest and _is_key(value)


def _values(text: str, lowered: str, labels: tuple[str, ...]) -> Iterator[tuple[str, str, str]]:
    """For each label that a value follows: the text up to the label's end, the link, the value."""
    for label in labels:
        at = lowered.find(label)
        while at >= 0:
            end = at + len(label)
            found = re.compile(_AFTER_LABEL, re.ASCII).match(text, end)
            if found and (found.start("value") > end or not label.isascii()):
                value = re.sub(r"[&;,][\w-]+=.*|</\w.*", "", found["value"]).rstrip(".,;:)]}*?\\")
                yield lowered[max(0, at - 16) : end], found["link"] or "", value
            at = lowered.find(label, end)


def _is_literal(value: str) -> bool:
    """Whether this is a value itself, and not a stand-in, a pointer to one or a description of one."""
    return not (re.search(_PLACEHOLDER, value) or re.match(_REFERENCE, value) or re.search(_TECHNICAL, value))


def _kinds_of_character(value: str) -> int:
    return sum(bool(re.search(kind, value)) for kind in ("[a-z]", "[A-Z]", r"\d", "[!@#$%^&*+=~?]"))


def _is_random(value: str) -> bool:
    """Words, camelCase included, keep to one case for longer than generated text does."""
    runs = re.findall(r"[A-Z]+|[a-z]+|\d+", value)
    mixed = value not in (value.lower(), value.upper())
    in_words = sum(map(len, re.findall("[A-Z]?[a-z]{3,}", value)))
    return mixed and len(value) >= 10 and len(runs) * 2.5 > len(value) and in_words < 0.7 * len(value)


def _is_password(value: str) -> bool:
    unlike_a_word = re.search(r"\d|[@#$%^&*!~].", value) or _is_random(value)
    return len(value) >= 6 and bool(unlike_a_word) and _is_literal(value)


def _is_key(value: str) -> bool:
    return (
        _is_password(value) and not re.fullmatch(_WORDS, value) and not (value.isdigit() and len(value) < 16)
    )


def _is_url_password(login: str) -> bool:
    """Its place says what it is. Only a stock word passes, as in `postgres:postgres@localhost`."""
    user, _colon, value = login.partition(":")
    return value != user and _is_literal(value) and not re.fullmatch(_STOCK_PASSWORD, value)


_IN_CONTEXT: tuple[tuple[tuple[str, ...], str, Callable[[str], bool], str], ...] = (
    (("PRIVATE KEY",), _PRIVATE_KEY, bool, N_("private key")),
    (("://",), _URL_PASSWORD, _is_url_password, N_("password in a URL")),
    (("earer", "uthorization"), _HEADER, _is_key, N_("authorization header")),
    (("mysql", "sshpass", "curl "), _COMMAND, _is_password, N_("password in a command")),
    (("MT", "Mj", "Mz", "ND", "NT", "Nj", "Nz", "OD", "OT"), _DISCORD_BOT, _is_random, N_("key or token")),
)
