"""What a file's path says about the secrets in it."""

import re
from enum import Enum, auto


class Content(Enum):
    KEY = auto()  # nothing but key material, as in `master.key`
    CREDENTIALS = auto()  # lines of secret settings, as in `.env`
    CREDENTIALS_SCRIPT = auto()  # the same among commands, as in `.envrc`
    STRUCTURED = auto()  # secret values in YAML, JSON, TOML or HCL
    CERTIFICATE = auto()
    SETTINGS = auto()  # an ordinary file in which an unquoted word is a literal
    SOURCE = auto()  # an ordinary file in which it is a variable
    UNKNOWN = auto()


_BACKUP = re.compile(r"(?:\.(?:bak|backup|old|orig|save|\d+)|~){1,3}$")
_SAMPLE = re.compile(r"\.(?:dist|md|py|js|ts)$|\.(?:example|sample|template)(?:\.\w+)?$")
_PATHS = {
    # A workflow is code whatever its name, and a line hidden from review would still run.
    Content.SETTINGS: r"(?<=^/)\.github/workflows/[^/]*",
    Content.CREDENTIALS_SCRIPT: r"\.envrc(?:\.\w+)?",
    Content.CREDENTIALS: r"""[^/]*\.env | \.env[._-][^/]* | \.(?:npmrc|pypirc|pgpass|dev\.vars)
        | [._]netrc | \.?htpasswd | (?:\.git-|\.)?credentials | \.(?:s3cfg|boto|my\.cnf|flaskenv)
        | \.secrets | (?:secrets?|credentials|keystore)\.(?:properties|ini|txt)""",
    Content.KEY: r"""[^/]*id_(?:dsa|ecdsa|ed25519|rsa)(?:_sk)? | \.gnupg/.*(?<!\.conf)
        | [^/]*\.(?:key|keytab|p8|p12|pem|pfx|ppk|secret|token)
        | \.?vault[-_](?:token|pass(?:word)?)(?:\.txt)?
        | secrets/[\w-]*(?:password|key|token)(?:\.txt)?""",
    Content.STRUCTURED: r"""(?:[^/]*\.)?(?:secrets?|credentials)(?:\.\w+)?\.(?:json|toml|ya?ml)
        | (?:[^/]*\.)?kubeconfig(?:\.ya?ml)? | \.kube/[^/]*(?<!\.sh) | \.aws/(?:sso|cli)/.*
        | [^/]*\.(?:tfstate|tfvars|pkrvars)(?:\.json|\.hcl)? | \.dockercfg | \.docker/config\.json
        | \.dockerconfigjson | \.terraformrc | credentials\.tfrc\.json
        | (?:client_secret|service[-_]account[-_]key)[^/]*\.json""",
    Content.CERTIFICATE: r"[^/]*\.(?:crt|cer|csr|pub)",
}
_GROUPS = "|".join(f"(?P<{kind.name}>{form})" for kind, form in _PATHS.items())
_KINDS = f"(?x)/(?:{_GROUPS})$"
_SETTINGS = re.compile(r"(?:\.(?:ya?ml|ini|cfg|cnf|conf|properties|env\.\w+)|dockerfile)$")
_SOURCE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kts?|scala|cs|c|h|cc|cpp|hpp|rb|php|swift|dart|exs?|lua|tf)$"
)
_KEY_FOLDERS = {".aws", ".gnupg", ".kube", ".ssh"}
_SECRET_CONTENT = {Content.KEY, Content.CREDENTIALS, Content.CREDENTIALS_SCRIPT, Content.STRUCTURED}


def content_of(path: str | None) -> Content:
    if not path:
        return Content.UNKNOWN
    path = _BACKUP.sub("", path.lower())
    if (found := re.search(_KINDS, f"/{path}")) and found.lastgroup and not _SAMPLE.search(path):
        return Content[found.lastgroup]
    if _SOURCE.search(path):
        return Content.SOURCE
    return Content.SETTINGS if _SETTINGS.search(path) else Content.UNKNOWN


def holds_credentials(path: str) -> bool:
    """Whether the values in this file are hidden whatever they look like."""
    return content_of(path) in _SECRET_CONTENT


def is_key_store(path: str) -> bool:
    """A file, or one in a folder, that exists to hold keys. No seat is shown it unasked."""
    in_folder = not _KEY_FOLDERS.isdisjoint(path.lower().split("/"))
    return in_folder or path.lower().endswith(".crt") or holds_credentials(path)
