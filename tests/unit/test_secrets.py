import json
import textwrap
from pathlib import Path

import pytest

from vimai.code.secrets import EXCEPTIONS, PATTERNS, holds_private_key, is_secret

BODY = "AbCd0123+/" * 6 + "AbCd"


def pem(kind, headers=""):
    return f"-----BEGIN {kind}-----\n{headers}{BODY}\n{BODY}\n-----END {kind}-----\n"


@pytest.mark.parametrize(
    "name",
    [
        *(".env", ".ENV", "api/.env.production", ".envrc", ".env~", "prod.env", "tls/server.KEY"),
        *(".ssh/work", "id_ed25519", ".netrc", ".aws/credentials", "gcp-credentials.json"),
        *(".config/vimai/profiles.toml", "vimai-session-2027-01-04-1.tmp", ".env.example.local"),
        *("secrets.yml~", "app.env.bak", "#.env#", "a.tfstate.backup", "id_rsa.old.bak"),
        *(".secrets/db", ".envs/.production/.django", ".ssh/keys/work", "a.tfvars.json"),
    ],
)
def test_secret_files_are_known_by_name(machine, name):
    assert is_secret(machine.project / name)
    assert is_secret(Path(name))


@pytest.mark.parametrize(
    "name",
    [
        *(".env.example", ".env.local.sample", "secrets.py", "credentials.go", "id_rsa.pub"),
        *("env.py", ".env/lib/site.py", "profiles.toml", "keys.rs", "monkey", "src/config.json"),
        *("main.py~", "notes.bak", "#draft#", "secrets/__init__.py"),
    ],
)
def test_ordinary_files_are_not_secret(machine, name):
    assert not is_secret(machine.project / name)


def test_a_link_is_secret_by_either_name(machine):
    (machine.project / ".env.example").symlink_to(machine.write(".env", ""))
    (machine.project / ".env.local").symlink_to(machine.write("settings.txt", ""))
    assert is_secret(machine.project / ".env.example")
    assert is_secret(machine.project / ".env.local")


@pytest.mark.parametrize("glob", PATTERNS + EXCEPTIONS)
def test_every_glob_is_of_a_form_that_is_matched(machine, glob):
    assert is_secret(machine.project / glob.replace("*", "x")) == (glob in PATTERNS)


@pytest.mark.parametrize(
    "key",
    [
        pem("PRIVATE KEY"),
        pem("OPENSSH PRIVATE KEY"),
        pem("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n"),
        pem("PGP PRIVATE KEY BLOCK", "Comment: me\n\n"),
        f"PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n{BODY}\n",
    ],
)
def test_a_private_key_is_found_however_it_is_embedded(key):
    assert holds_private_key(key)
    assert holds_private_key(key.replace("\n", "\r\n"))
    assert holds_private_key(json.dumps({"private_key": key}))
    assert holds_private_key("key: |\n" + textwrap.indent(key, "    "))


@pytest.mark.parametrize(
    "text",
    [
        pem("CERTIFICATE"),
        pem("PUBLIC KEY"),
        'if line == "-----BEGIN RSA PRIVATE KEY-----":\n    return parseTraditionalPrivateKey()',
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
    ],
)
def test_a_mention_of_a_private_key_is_not_one(text):
    assert not holds_private_key(text)
