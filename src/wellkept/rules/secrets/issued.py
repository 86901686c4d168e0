"""Tokens that need no label, because their issuer gives them a shape of their own."""

import re

from wellkept.rules.secrets.values import PLACEHOLDER

# The issuer, how such a token starts, and what follows.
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
    ("Baidu", "bce-v3/ALTAK-", r"\w{16,32}/\w{32,64}"),
    ("Zhipu", ".", r"(?<=\b[0-9a-f]{32}\.)(?=[a-z\d]{0,15}[A-Z])[A-Za-z0-9]{16}\b"),
    ("DingTalk", "SEC", r"[0-9a-f]{64}\b"),
    ("Google", "AIza", r"[\w-]{30,200}"),
    ("Google", "GOCSPX- ya29.", r"[\w-]{24,200}"),
    ("Slack", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", r"\d[\w-]{15,200}"),
    ("Slack", "hooks.slack.com/services/", r"\w{6,16}/\w{6,16}/\w{20,200}"),
    ("Discord", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", r"\d{15,22}/[\w-]{40,200}"),
    ("Discord", "MT Mj Mz ND NT Nj Nz OD OT", r"[\w-]{22,26}\.[\w-]{6}\.[\w-]{27,40}"),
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
# For `bytes.translate`: it turns each byte that no token holds into a space.
_WORD_CHARACTERS = re.sub(rb"[^\w+%/.=:?&-]", b" ", bytes(range(256)))


def find_issuer(text: str) -> str | None:
    # Every token is a long word. Dropping the short words first makes the hundred searches below cheap.
    words = text.encode(errors="replace").translate(_WORD_CHARACTERS).split()
    text = b" ".join([word for word in words if len(word) >= 16]).decode()
    if not text:
        return None
    for start, issuer, rest in _STARTS:
        # Looking for one character is several times quicker than looking for a string.
        if start[-1] in text and start in text and _has_token(text, start, rest):
            return issuer
    return None


def _has_token(text: str, start: str, rest: str) -> bool:
    prefix = re.escape(start)
    inside_word = r"[\w-]" if start == "eyJ" else "[A-Za-z0-9]"
    boundary = f"(?<!{inside_word}{prefix})" if start[0].isalpha() else ""
    tokens = re.finditer(prefix + boundary + rest, text, re.ASCII)
    # AWS's sample key ends in EXAMPLE. It has the shape of a real one, so it is refused to be safe.
    return any(not re.search(PLACEHOLDER, token[0].removesuffix("EXAMPLE")) for token in tokens)
