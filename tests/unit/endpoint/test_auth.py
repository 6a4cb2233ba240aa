"""Which credential goes where. Managed identity is a mock: it would call a metadata address."""

import os

import pytest
from azure.core.credentials import AccessTokenInfo

from tests.support.asking import ask
from vimai.backends import auth
from vimai.config import Settings


@pytest.fixture(autouse=True)
def managed(mocker):
    credential = mocker.patch("azure.identity.ManagedIdentityCredential", autospec=True)
    credential.return_value.get_token_info.return_value = AccessTokenInfo("managed-token", 2**32)
    mocker.patch("azure.identity._credentials.default.ManagedIdentityCredential", credential)
    auth._token_provider.cache_clear()
    return credential


@pytest.mark.parametrize(
    ("url", "method"),
    [
        ("https://a.openai.azure.com", "entra"),
        ("https://A.CognitiveServices.Azure.com:443/openai/v1", "entra"),
        ("https://a.services.ai.azure.com/api/projects/p", "entra"),
        ("https://a.openai.azure.us", "entra"),
        ("https://a.cognitiveservices.azure.cn", "entra"),
        ("http://a.openai.azure.com", "none"),
        ("https://a.openai.azure.com.example.com", "none"),
        ("https://a.openai.azure.com@example.com", "none"),
        ("https://example.com/a.openai.azure.com", "none"),
        ("https://aopenai.azure.com", "none"),
        ("https://a.cloudapp.azure.com", "none"),
    ],
)
def test_only_an_azure_ai_host_gets_entra_and_only_without_a_key(url, method):
    assert auth.method(Settings(base_url=url)) == method
    assert auth.method(Settings(base_url=url, api_key="k")) == "key"
    assert auth.method(Settings(base_url=url, api_key_command="c")) == "key"


def test_a_managed_identity_is_asked_once_when_it_is_named(endpoint, managed):
    os.environ["AZURE_CLIENT_ID"] = "mine"
    for _ in range(2):
        ask(endpoint, auth="managed-identity")
    assert [each.headers["authorization"] for each in endpoint.requests] == [
        "Bearer managed-token"
    ] * 2
    managed.assert_called_once_with(client_id="mine")
    managed.return_value.get_token_info.assert_called_once()


@pytest.mark.parametrize("choice", ["", "prod", "ManagedIdentityCredential", "nonsense"])
def test_entra_never_tries_a_managed_identity(endpoint, managed, choice):
    os.environ["AZURE_TOKEN_CREDENTIALS"] = choice
    assert ask(endpoint, auth="entra").ending.startswith("no Microsoft Entra token")
    managed.assert_not_called()


def test_a_token_that_has_expired_is_fetched_again(endpoint, machine):
    machine.script(machine.bin / "az", """echo '{"accessToken": "'$$'", "expires_on": 1}'""")
    for _ in range(2):
        ask(endpoint, auth="entra")
    assert len({each.headers["authorization"] for each in endpoint.requests}) == 2


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("echo sk-1; echo sk-1 >&2; exit 4", "ended with status 4: try it in a shell"),
        ("cat", "must print the key alone on its first line"),
        ("echo Password: sk-1", "must print the key alone on its first line"),
        ("echo sk-1; sleep 600", "printed no key in 0.5 s: try it in a shell"),
        ("yes sk-1", "was stopped at the limit of 1 MiB of output"),
    ],
)
def test_a_key_command_that_fails_says_so_without_what_it_printed(endpoint, command, line):
    assert ask(endpoint, api_key_command=command, timeout=0.5).ending == (
        f"VIMAI_API_KEY_COMMAND {line}"
    )
    assert not endpoint.requests
