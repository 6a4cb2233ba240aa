"""What counts as a secret file. The prompt hook imports this, so it must stay light."""

import os
import re
from functools import cache
from pathlib import Path

# Each glob matches the end of a path, in any case: put `**/` before it for a gitignore-style rule.
# `*` is the only wildcard, and does not cross a `/`.
PATTERNS = (
    # Environment files
    ".env*",
    "*.env",
    ".dev.vars",
    # Private keys, and stores of them
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_*_sk",
    "*.pem",
    "*.key",
    "*.p8",
    "*.p12",
    "*.pfx",
    "*.ppk",
    "*.jks",
    "*.keystore",
    "*.kdbx",
    # Credentials
    ".authinfo*",
    ".git-credentials*",
    ".htpasswd*",
    ".my.cnf*",
    ".netrc*",
    "_netrc",
    ".npmrc*",
    ".pgpass*",
    ".pypirc*",
    ".s3cfg*",
    ".secrets",
    ".vault-token",
    ".aws/credentials",
    ".azure/*.json",
    ".cargo/credentials",
    ".codex/auth.json",
    ".docker/config.json",
    ".gem/credentials",
    ".kube/config",
    "gh/hosts.yml",
    "kubeconfig",
    "client_secret*.json",
    "*credentials.json",
    "credentials.toml",
    "credentials.yaml",
    "credentials.yml",
    "secrets.json",
    "secrets.toml",
    "secrets.yaml",
    "secrets.yml",
    "service-account*.json",
    "*.tfrc.json",
    "*.tfstate",
    "*.tfvars",
    "*.tfvars.json",
    # vimai's own
    "vimai/profiles.toml",
    "vimai-session-*",
)
# Everything in these, at any depth.
FOLDERS = (".envs", ".gnupg", ".secrets", ".ssh")
# What editors and people add to the name of a copy. Emacs also puts a `#` before it.
BACKUPS = ("~", "#", ".backup", ".bak", ".old", ".orig", ".save")
# Not secret, although a pattern above matches.
EXCEPTIONS = (
    ".env*example",
    ".env*sample",
    ".env*template",
    ".env*.dist",
    ".npmrc.example",
    "example.env",
    "sample.env",
    "template.env",
    ".ssh/*.pub",
)

_KEY_SEARCH_BYTES = 2**16
# Code that only names a key's first line has no base64 after it. The body may follow at once, or
# after headers, or after the quotes and escapes of a string that holds it.
_PRIVATE_KEY = (
    r"PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    r"(?:(?:\s|\\[nr]){1,80}[A-Za-z0-9+/]{16}|(?s:.{0,400}?)[A-Za-z0-9+/]{60})",
    r"Private-Lines: \d+(?:\s|\\[nr]){1,80}[A-Za-z0-9+/]{16}",
)


def is_secret(path: Path) -> bool:
    """Whether the name of `path`, or of what it links to, is that of a secret file."""
    return is_secret_name(path.as_posix()) or is_secret_name(
        Path(os.path.realpath(path)).as_posix()
    )


def is_secret_file(path: Path) -> bool:
    """Whether it is secret by its name, or by a private key near its start."""
    if is_secret(path):
        return True
    try:
        if not path.is_file():
            return False
        with path.open(encoding="latin-1") as file:
            return holds_private_key(file.read(_KEY_SEARCH_BYTES))
    except OSError:
        return False


def is_secret_name(name: str) -> bool:
    """`is_secret` for a path with `/` between its parts, without a look at the disk."""
    name = f"/{name.lower()}"
    while name.endswith(BACKUPS):
        name = next(name.removesuffix(end) for end in BACKUPS if name.endswith(end))
        name = name.replace("/#", "/")
    # No glob has more than two parts.
    start = max(name.rfind("/", 0, name.rfind("/")), 0)
    matches = _regex(PATTERNS).search(name, start) or any(f"/{each}/" in name for each in FOLDERS)
    return bool(matches and not _regex(EXCEPTIONS).search(name, start))


def globs() -> list[str]:
    """For a matcher that knows only gitignore's globs: all that is secret, and every backup."""
    return [*PATTERNS, *(f"{each}/**" for each in FOLDERS), *(f"*{end}" for end in BACKUPS)]


def holds_private_key(text: str) -> bool:
    """Whether `text` holds a PEM, OpenSSH, PGP or PuTTY private key."""
    return any(re.search(pattern, text) for pattern in _PRIVATE_KEY)


@cache
def _regex(patterns: tuple[str, ...]) -> re.Pattern[str]:
    choices = "|".join(patterns).replace(".", r"\.").replace("*", "[^/]*")
    return re.compile(f"/(?:{choices})$")
