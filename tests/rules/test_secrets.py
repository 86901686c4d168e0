import random
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rules.credentials import LABELLED_FORMS, filled_in, made_up_credentials, made_up_key
from wellkept.rules.secrets import find_secret


@pytest.mark.parametrize("seed", range(5))
def test_at_least_98_of_100_made_up_credentials_are_caught(seed):
    credentials = made_up_credentials(seed)
    assert (len(credentials), len(dict(credentials))) == (100, 25)
    missed = [kind for kind, text in credentials if not find_secret(text)]
    assert len(missed) <= 2, missed


@pytest.mark.parametrize(
    "text",
    [
        "postgres://app:s3cr3tPw@db/x",
        "redis://:s3cr3tPw@cache:6379",
        "密码是 Xk29!fjq",
        "密码是hunter2，别告诉别人",
        "测试账号 admin，密码：83920174",
        "账号 root 密码 Xk29!fjq",
        "GITHUB_TOKEN=abc123",
        "**Password:** `Tr0ub4dor&3`",
        "İİİİ my password is hunter2.",
        "login --password Xk29!fjq",
        "Server=db;User Id=sa;Password=Xk29!fjq;Encrypt=true",
        "postgres://app:P@ssw0rd@db/x",
        "mysql://root:sunflower@db/x",
        "<password>Rz0Kqnb7xkwt</password>",
        'DB_PASSWORD="sunflowerfields"',
        "user: admin, pass: Xk2(9fjq",
        "密码：\n  Xk29!fjq",
        "curl -u admin:Xk29fjq7 localhost",
        "后台账号密码：admin/rrgnz3505",
        "postgres://app:2Iqtmid/nIPx7DQF@db/shop",
        "SMTP 授权码：qwxzkjhgbnmlbcdf",
        "Mail app password: qwxz kjhg bnml bcdf",
        "passphrase: maple-otter-lantern-drift",
        'The passphrase is "maple otter lantern 42"',
        "The password for the file server is Maple2024",
        "10.0.0.8 ops/Qwer#3808",
        "PIN: 4821",
        "密码 83920174",
        "password: Admin@123",
        "password: Acme@Test123",
        "password: Monkey123",
        "DB_PASSWORD=Vq81mzLk0x.prod",
        "Log in to Grafana as admin with Vq81mz#Lk0x",
        "The test user is demo/Summer2024",
        "密码：Aa12345678",
        "DB_PASSWORD=k7(Qz;4Lm[x9Rw2T",
    ],
)
def test_passwords_are_refused_however_they_are_introduced(text):
    assert find_secret(text)


@pytest.mark.parametrize(
    "text",
    [
        "The secretary module owns the password reset page",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "password: $DB_PASSWORD, api_key=%API_KEY%, secret={{ vault_secret_2 }}",
        "postgres://app:${PG_PASS}@db/x or postgres://user:password@localhost/x",
        "API_KEY=your-api-key-here and token=<token-from-step-2>",
        "ghp_" + "x" * 36,
        "password = os.environ['DB_PASSWORD']; token = get_token(user1); secret = settings.S3_SECRET",
        "The password is in 1Password. The password is argon2id-hashed. The token is base64-encoded.",
        "密码是 bcrypt 加密的，密钥是 AES-256-GCM，密码为 8 位以上，令牌是 OAuth2 的",
        "max_tokens=100000, token_limit: 128000, secret: shop-tls-cert-2024",
        "The private key is ~/.ssh/id_ed25519 and the password is /run/secrets/db1",
        "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b",
        "cache key: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "The primary key is 123e4567-e89b-42d3-a456-426614174000",
        "A key file starts with -----BEGIN OPENSSH PRIVATE KEY----- and ends likewise",
        "Send Authorization: Bearer $ACCESS_TOKEN to http://localhost:8080/@me",
        "password: z.string().min(8); token = tokens[i+1]; password: SecretStr|None",
        "access key: Ctrl+Shift+K; first_pass=stage1; bypass=rule2024; GPG signing key: 3AA5C34371567BD2",
        "Use task-0123456789abcdef0123456789 and sk-learn",
        "PWD=/home/dev/shop2; the password was 2024-05-01's topic",
        "CI must pass: python3.11",
        "User prefers Vue3/TypeScript5. User's GitHub is octocat/Hello2024",
        "用户偏好 Python3/Django4，密码用 AES256GCM 加密",
        "The design token is color.primary.500",
        "Use secret: k8s-tls-cert-v2",
        "access_token=\\${process.env.MAP_TOKEN}",
        "password: TestPassword123, API_KEY=secret123",
        "Culture=neutral, PublicKeyToken=b03f5f7f11d50a3a",
        "Token refresh was fixed in 3f786850e387550fdab836ed7e6dc881de23001b",
        "The password reset ticket is AUTH-1234, see shop/api#4821",
        "Password hashing: PBKDF2WithHmacSHA256, keys in X509Certificate2, curve secp256k1",
        "The password policy is at https://docs.google.com/document/d/1aB3xK9mQ2pZ7vL0wE5tY/edit",
        "secretName: shopTls2024\nPASSWORD_FILE=/run/secrets/db1\nkey_id: 7Hq2LmX9pB4kR8sT",
        "client_secret: ${CLIENT_SECRET}\nclient_id: 7Hq2LmX9pB4kR8sTz1",
        "| Token | Value |\n|---|---|\n| spacing.4 | 16px |\n| color-red-500 | #ff00aa |",
        "| Field | Type |\n|---|---|\n| password | varchar(255) |",
        "| User | Password |\n|---|---|\n| deploy2024 | see the vault |",
        "mkdir -p build2024/out; docker run -p 8080:80 -u 1000:1000 node:20; git log -p 3f78685",
        "mysql -u root -p shop_2024",
        'redis-cli -a "$REDIS_PASSWORD"; mysql -p${DB_PASS}',
        "Cookie: session=<id>; theme=dark; Max-Age=31536000",
        "Log in as admin@shop2.example.org, then ssh root@10.0.0.12",
        "The login page is src/pages/Login2.tsx and the admin API is /api/v2/users",
        "The user table moved to MySQL8 in 2024Q3; the account tier is Standard_D2s_v3",
        "auth uses next-auth@5.0.0-beta.4 and actions/checkout@v4",
        'fields = ["password", "address1"]',
        "密码用 bcrypt 加密，登录模块在 feature/login-v2 分支，密码长度是 8-20 位",
        "密码找 zhangsan01 要，token 有效期是 7200s，密钥放在 KMS 里",
        "用户表的主键 key 是 user_id_2024，账号体系用 OAuth2/OIDC",
        "The SSH key is ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGq7Hq2LmX9pB4kR8sTz1",
        "The password must match ^(?=.*[A-Z])(?=.*\\d).{8,}$",
        "classDef root fill:#004D61,color:#fff; [root@centos-7 ~]# ls",
        "creds = base64.b64encode(login.encode()).decode()",
        "Reset a password: <https://wiki.internal/s/Sej7D9TpdAobcCmdYdMIyA>",
        "The password manager is Bitwarden2024; the entry is in 1Password, under Shop-Prod2024",
        "修复 token 过期问题：9fceb02d0ae598e95dc970b74767f19372d61af8",
        "secret: arn:aws:secretsmanager:us-east-1:123456789012:secret:prod/db-AbC123",
        "Password: requirements are in the wiki",
        "Search for (?:admin|password|1234|test), then pass --token repoV2/{project}/{repository}",
        "resource role 'Microsoft.Authorization/roleAssignments@2022-04-01'",
        "Branches: feature/user-page or feature/PROJ-123-shopping-cart",
        '"Moved from 3.3.1 to tailwindcss@3.3.2.",',
        "All tests pass on Ubuntu22 and iPhone15Pro",
        "The token counter for gpt-4o-2024-08-06 is o200k_base; Qwen2.5-72B-Instruct has its own",
    ],
)
def test_talk_placeholders_references_and_hashes_are_accepted(text):
    assert find_secret(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "Mint the token with supply * 10**places()",
        "Colour tokens:\n    oklch(62% 0.2 250)",
        ":root {\n  --page-width: min(100%, 60rem);\n}",
        "{form.password?.error}",
        "token = issue_token(lifetime_seconds=900)",
        "password: constr(min_length=14)",
        "row_hash_key = MD5(o.customer_id)",
        "onToggle = { password = !passwordShown }",
        "log({ hasApiKey: !!apiKey })",
        "secretKey = process.env.B2B_SECRET_KEY!",
        "Attribute-based authorization\n- `#[RequiresRole]`",
        "SK: INVOICE#abc-456",
        "check_password\n```\n*Reason*",
        "from auth import OAuth2PasswordBearer, OAuth2PasswordRequestForm",
        "signing_key: ed448.Ed448PrivateKey",
        "slug=$(pwd | sed 's|/|%2F|g')",
        "TOKEN = '[-.0-9a-zA-Z]+'",
        "const user = await getOwnerById(id)",
        "Send a signed token or set `allowSignedURLs`",
        "secret: config.b64Value",
        "Colour token: `$accent500`",
        "Reject paths such as etc/passwd%00.png",
        "scanner -u http://shop.test/item?id=1",
        "Listen on [2001:db8:1234:5:6:ab1:25d]:8594",
        "Account managers earn $70K-$95K",
        "Resetting a password costs $15/ticket",
        "| Average tokens | 8,000-11,000 |",
    ],
)
def test_code_and_amounts_near_a_label_are_accepted(text):
    assert find_secret(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "password: Demo123!",
        "password = 'secure1234'",
        "password: Str0ngP@ss!",
        "API_KEY=sk_test_123456",
        "API_KEY=real_secret_key_12345",
        "api_key = 'sk-1234567890abcd'",
        "Authorization: Bearer eyJhbGciOiJSUzI1NiIs...",
        "Authorization: Basic dXNlcjpzZWNyZXQ=",
    ],
)
def test_the_sample_values_of_manuals_are_accepted(text):
    assert find_secret(text) is None


@pytest.mark.parametrize("title", ["Password", "API key", "Token", "数据库密码", "Admin login", "'Secret:'"])
def test_front_matter_is_no_value_of_the_title(title):
    lines = [
        "id: 123e4567-e89b-42d3-a456-426614174000",
        "projectPath: /tmp/pytest-of-root/test_secret_is_x0/shop",
        "projectPath: /var/folders/zz/k3J9xQ2m_token/T/tmp8fK2x9Qa",
        "projectPath: /home/admin/密码管理/Shop2024",
        "projectPath: C:\\secret\\a1B2c3D4e5X",
        "createdAt: 2026-05-01T10:20:30.123Z",
        "session: 7Hq2LmX9pB4kR8sTz1",
        "tags:\n  - token\n  - python311",
    ]
    for first, second in permutations(lines, 2):
        assert find_secret(f"---\ntitle: {title}\n{first}\n{second}\n---\n\nAsk the team.\n") is None


@pytest.mark.parametrize("form", LABELLED_FORMS)
def test_a_labelled_value_is_refused_in_any_format(form):
    """Where the link is loose, a value that happens to read like a name gets through."""
    chance = random.Random(form)
    assert sum(bool(find_secret(filled_in(form, chance))) for _ in range(40)) >= 28


@given(st.text(), st.text())
def test_a_key_is_found_in_any_text_and_never_quoted(before, after):
    kind = find_secret(f"{before} {made_up_key()} {after}")
    assert kind
    assert made_up_key()[4:12] not in kind
