"""Made-up credentials. They are generated, so that the repository holds nothing that looks like one."""

import random
import string

ALNUM = string.ascii_letters + string.digits
URL_SAFE = ALNUM + "-_"
BASE64 = ALNUM + "+/"
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"
SETTINGS = ("{}", "For staging use {} until Friday.", "部署时用{}就可以", "Notes:\n\n- `{}`\n")


def one_of_each_kind(chance: random.Random) -> dict[str, str]:
    def some(alphabet: str, length: int) -> str:
        return "".join(chance.choices(alphabet, k=length))

    def password() -> str:
        return some(ALNUM, 4) + some(string.digits, 1) + some("!#%&*", 1) + some(ALNUM, 5)

    pem = "-----{} RSA PRIVATE KEY-----"
    return {
        "anthropic": "sk-ant-api03-" + some(URL_SAFE, 95),
        "openai": "sk-proj-" + some(URL_SAFE, 120),
        "deepseek": "sk-" + some(HEX, 32),
        "github": "ghp_" + some(ALNUM, 36),
        "github fine-grained": f"github_pat_{some(ALNUM, 22)}_{some(ALNUM, 59)}",
        "gitlab": "glpat-" + some(URL_SAFE, 20),
        "aws id": "AKIA" + some(UPPER, 16),
        "aws secret": "aws_secret_access_key = " + some(BASE64, 40),
        "alibaba": "LTAI" + some(ALNUM, 20),
        "azure": f"AccountName=shop;AccountKey={some(BASE64, 86)}==;EndpointSuffix=core.windows.net",
        "google": "AIza" + some(URL_SAFE, 35),
        "slack": f"xoxb-{some(string.digits, 12)}-{some(string.digits, 12)}-{some(ALNUM, 24)}",
        "stripe": "sk_live_" + some(ALNUM, 24),
        "npm": "npm_" + some(ALNUM, 36),
        "hugging face": "hf_" + some(string.ascii_letters, 34),
        "telegram": f"{some(string.digits, 10)}:AA{some(URL_SAFE, 33)}",
        "jwt": f"eyJ{some(URL_SAFE, 33)}.eyJ{some(URL_SAFE, 60)}.{some(URL_SAFE, 43)}",
        "private key": "\n".join([pem.format("BEGIN"), some(BASE64, 64), pem.format("END")]),
        "database url": f"postgres://app:{some(ALNUM, 12)}@db/shop",
        "bearer": "Authorization: Bearer " + some(ALNUM, 40),
        "variable": "DATADOG_API_KEY=" + some(HEX, 32),
        "json": f'{{"client_secret": "{some(URL_SAFE, 32)}"}}',
        "command": f"mysql -u root -p{password()} shop",
        "english password": "the password for the admin account is " + password(),
        "chinese password": "数据库密码是 " + password(),
    }


def made_up_credentials(seed: int = 1) -> list[tuple[str, str]]:
    """100 of (kind, text): 25 kinds, each in four settings."""
    chance = random.Random(seed)
    return [
        (kind, setting.format(credential))
        for setting in SETTINGS
        for kind, credential in one_of_each_kind(chance).items()
    ]


def made_up_key(seed: int = 1) -> str:
    return one_of_each_kind(random.Random(seed))["github"]


# In a form, «PW» is a password, «KEY» a generated key, «HEX» 32 hexadecimal digits and «ID» a UUID.
LABELLED_FORMS = (
    "DB_PASSWORD_STAGING=«PW»",
    "APP_KEY=base64:«KEY»=",
    "三台服务器的密码都是 «PW»",
    "后台账号密码：admin/«PW»",
    "root:«PW»@tcp(db:3306)/shop",
    "postgres://app:2Iq/«KEY»@db/shop",
    "redis-cli -h cache -a «PW»",
    "| Host | User | Password |\n|---|---|---|\n| db1 | app | none |\n| db2 | app | `«PW»` |",
    "| 项目 | 值 |\n|---|---|\n| 数据库密码 | «PW» |",
    "|环境|AppSecret|\n|-|-|\n|生产|«HEX»|",
    "host,user,password\ndb,app,«PW»",
    "Staging password:\n\n```text\n«PW»\n```",
    "## API key\n\n```\n«HEX»\n```",
    "Passwords:\n- staging: «PW»",
    "Cookie: theme=dark; sid=«HEX»",
    "curl -b 'session=«KEY»' localhost",
    '<property name="password" value="«PW»"/>',
    '<add key="ApiKey" value="«HEX»" />',
    "<name>db.password</name>\n<value>«PW»</value>",
    "<password><![CDATA[«PW»]]></password>",
    "<key>ClientSecret</key>\n<string>«KEY»</string>",
    '- name: DB_PASSWORD\n  value: "«PW»"',
    '{"name": "API_TOKEN", "value": "«HEX»"}',
    "password: |\n  «PW»",
    'variable "db_password" {\n  type = string\n  default = "«PW»"\n}',
    "machine git.internal login bob password «PW»",
    "db.internal:5432:shop:app:«PW»",
    "define('DB_PASSWORD', '«PW»');",
    "spring.datasource.password=«PW»",
    "ENV MYSQL_ROOT_PASSWORD «PW»",
    '{"auths": {"registry": {"auth": "«KEY»"}}}',
    "requirepass «PW»",
    'psk="«PW»"',
    "CREATE USER 'app'@'%' IDENTIFIED BY '«PW»';",
    "ALTER USER app IDENTIFIED WITH mysql_native_password BY '«PW»';",
    "ALTER ROLE app WITH PASSWORD '«PW»';",
    "SET PASSWORD FOR 'app'@'localhost' = '«PW»';",
    "docker login -u bob -p «PW» registry.internal",
    "sqlcmd -S db -U sa -P '«PW»'",
    "ldapsearch -x -D cn=reader -w «PW»",
    "smbclient //files/share -U bob%«PW»",
    "sqlplus scott/«PW»@orcl",
    "echo '«PW»' | sudo -S reboot",
    "echo 'deploy:«PW»' | chpasswd",
    "htpasswd -b .htpasswd bob «PW»",
    "keytool -list -storepass «PW»",
    "openssl pkcs12 -export -passout pass:«PW»",
    'ConvertTo-SecureString "«PW»" -AsPlainText',
    "kubectl create secret generic db --from-literal=password=«PW»",
    'gh secret set DEPLOY --body "«KEY»"',
    'dataSource.setPassword("«PW»");',
    'password: str = "«PW»"',
    'os.getenv("DB_PASSWORD", "«PW»")',
    'requests.get(url, auth=("bob", "«PW»"))',
    'DriverManager.getConnection(url, "root", "«PW»")',
    "X-Api-Key: «ID»",
    "Authorization: Basic «KEY»",
    "The password for the staging database was changed to «PW» on Monday.",
    "Password (production): «PW»",
    "Use «PW» as the password.",
    "Log in with admin / «PW»",
    "creds: bob:«PW»",
    "wifi pw «PW»",
    "Das Passwort lautet «PW»",
    "测试账号：13800138000 / «PW»",
    "跳板机 10.0.0.8 root/«PW»",
    "密码统一改成了«PW»，别外传",
    "微信 AppSecret：«HEX»",
    "高德地图的 key 是 «HEX»",
    "七牛 SK：«KEY»",
    "AK/SK: «KEY» / «KEY»",
    "飞书应用的 app_secret 用 «KEY»",
    "EncodingAESKey «KEY»",
    "商户 APIv3 密钥（生产）：«HEX»",
    "https://oapi.dingtalk.com/robot/send?access_token=«HEX»«HEX»",
)


def filled_in(form: str, chance: random.Random) -> str:
    def some(alphabet: str, length: int) -> str:
        return "".join(chance.choices(alphabet, k=length))

    word = chance.choice(["Qwer", "Admin", "Maple", "Shop"])
    passwords = [
        some(ALNUM, 16),
        word + some("#@!", 1) + some(string.digits, 4) + some(string.ascii_letters, 2),
        some(ALNUM, 5) + some("!#%&*@^", 1) + some(ALNUM, 5) + some(string.digits, 1),
        some(string.ascii_lowercase, 5) + some(string.digits, 4),
    ]
    values = {
        "«PW»": chance.choice(passwords),
        "«KEY»": some(chance.choice([ALNUM, URL_SAFE, BASE64]), chance.choice([24, 32, 43])),
        "«HEX»": some(HEX, 32),
        "«ID»": "-".join(some(HEX, length) for length in (8, 4, 4, 4, 12)),
    }
    for blank, value in values.items():
        form = form.replace(blank, value)
    return form
