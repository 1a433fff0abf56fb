"""Finds passwords that a command or a statement takes with no credential's name beside them."""

import re
from collections.abc import Iterator

from council.privacy.secrets.named import VALUE, value_span
from council.privacy.secrets.names import Holds
from council.privacy.secrets.spans import Span, Starts
from council.privacy.secrets.values import is_secret

_OPTIONS = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?\s"
_USER = r"""["']?[\w.@$/{}-]{0,80}:"""
COMMANDS = {
    **dict.fromkeys(("mysql", "mariadb", "7z "), _OPTIONS + "-p"),
    **dict.fromkeys(("sshpass", " login", "mongo", "useradd"), _OPTIONS + "-p[ ]?"),
    **dict.fromkeys(("sqlcmd", "bcp ", "mosquitto_", "zip ", "ipmitool"), _OPTIONS + "-P[ ]?"),
    **dict.fromkeys(
        ("curl", "http ", "lftp"), _OPTIONS + rf"(?:-[a-zA-Z]*u|-a|--user)[ =]?{_USER}"
    ),
    "redis-cli": _OPTIONS + "-a[ ]",
    "ldap": _OPTIONS + "-w[ ]",
    "ssh-keygen": _OPTIONS + "-[NP][ ]",
    "openssl": _OPTIONS + "-[kK][ ]",
    "htpasswd": r"[ ]-\w*b\w*[ ](?:\S{1,200}[ ]){1,2}(?=\S+[ ]*(?:\n|\Z))",
    "rabbitmqctl": r"[ ](?:add_user|change_password)[ ]\S{1,80}[ ]",
    "ConvertTo-SecureString": r"[ ](?:-String[ ])?",
    "secret set": r"[ ]\w{1,80}[ ](?:--body|-b)[ ]",
    "--from-literal": r"[ =][\w.-]{1,80}=(?=\S{0,40}\d)",
    **dict.fromkeys(("IDENTIFIED", "identified"), r"(?i:(?:[ ]with[ ]\w+)?\s{1,40}by[ ])"),
    **dict.fromkeys(("sqlplus", "jdbc:oracle:thin"), r"[ :]\w{1,80}/(?=\S{1,80}@)"),
    "echo": rf"""[ ](?:-n[ ])?(?:{_USER})?(?=[^\n|]{{1,400}}\|[^\n|]{{0,200}}?
        (?:chpasswd|passw(?:or)?d[ -]+stdin|sudo[ ]-S|--with-token|secret[ ]create))""",
}


def command_secrets(text: str, starts: Starts) -> Iterator[Span]:
    for command, lead in COMMANDS.items():
        if command.lower() in starts:
            for found in re.finditer(re.escape(command) + lead + VALUE, text, re.VERBOSE):
                start, end = value_span(found)
                value = text[start:end]
                if is_secret(value, Holds.PASSWORD) and not re.fullmatch(r"[\d.]+:[\d:]+", value):
                    yield start, end, ""
