"""Addresses, proxies and certificates."""

import os
import ssl

import pytest
import trustme

from tests.support.asking import ask
from tests.support.endpoint import Endpoint
from tests.support.network import ELSEWHERE, Tunnel, tls
from vimai import log
from vimai.backends import address
from vimai.errors import VimaiError


@pytest.fixture
def secure(machine):
    """A TLS endpoint. Its authority's certificate is in `ca.pem`."""
    authority = trustme.CA()
    machine.write("ca.pem", authority.cert_pem.bytes())
    with Endpoint(tls(authority, "127.0.0.1", ELSEWHERE)) as server:
        yield server


def far(server):
    return server.url.replace("127.0.0.1", ELSEWHERE)


@pytest.mark.parametrize("end", ["/", "/chat/completions", "/chat/completions/", "/responses"])
def test_a_url_works_as_people_paste_it(endpoint, end):
    assert ask(endpoint, base_url=endpoint.url + end).text == "Answer 1."


def test_a_url_without_v1_gets_the_fix(endpoint):
    assert "(most end in /v1)" in ask(endpoint, base_url=endpoint.url.removesuffix("/v1")).ending


def test_a_urls_login_and_query_are_sent_and_never_shown(endpoint):
    url = endpoint.url.replace("//", "//me:p%40ss@") + "?api-version=1&key=in-the-query"
    ask(endpoint, base_url=url)
    assert endpoint.requests[0].path.endswith("completions?api-version=1&key=in-the-query")
    assert endpoint.requests[0].headers["authorization"] == "Basic bWU6cEBzcw=="
    assert (
        log.redact(url) == endpoint.url.replace("//", "//(hidden)@") + "?api-version=1&key=(hidden)"
    )
    assert address.parse(url).url == endpoint.url


@pytest.mark.parametrize(
    "end", ["", "/", "/openai/v1/", "/openai/deployments/d/chat/completions?api-version=1"]
)
def test_every_address_of_an_azure_resource_leads_to_v1(end):
    found = address.parse(f"https://mine.openai.azure.com{end}")
    assert (found.url, found.query) == ("https://mine.openai.azure.com/openai/v1", ())


@pytest.mark.parametrize(
    "url", ["localhost:8080", "ftp://a", "http://", "http://a:x", "http://[::1", "http://a..b"]
)
def test_what_is_no_url_is_refused(url):
    with pytest.raises(VimaiError, match="OPENAI_BASE_URL must be a URL"):
        address.parse(url)


@pytest.mark.parametrize("name", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
def test_a_proxy_is_used_but_not_for_loopback_or_no_proxy(endpoint, name):
    with Endpoint() as proxy:
        os.environ[name] = proxy.url.removesuffix("/v1")
        ask(endpoint, base_url=far(endpoint))
        ask(endpoint)
        ask(endpoint, base_url=endpoint.url.replace("127.0.0.1", "localhost"))
        os.environ["NO_PROXY"] = ELSEWHERE
        ask(endpoint, base_url=far(endpoint))
    assert [each.path for each in proxy.requests] == [f"{far(endpoint)}/chat/completions"]
    assert len(endpoint.requests) == 3


def test_https_goes_through_a_proxy_that_never_sees_the_key(machine, secure):
    with Tunnel(secure.server_port) as proxy:
        variables = {"HTTPS_PROXY": proxy.url, "SSL_CERT_FILE": "ca.pem", "OPENAI_MODEL": "m"}
        variables |= {"OPENAI_BASE_URL": far(secure), "OPENAI_API_KEY": "sk-mine"}
        result = machine.run("ask", "hello", env=variables)
    assert (result.stdout, result.stderr) == ("Answer 1.\n", "")
    (asked,) = proxy.seen
    assert asked.startswith(f"{ELSEWHERE}:{secure.server_port}")
    assert "sk-mine" not in asked


def test_a_proxy_that_refuses_or_is_no_url_is_named_without_its_password(secure):
    with Tunnel() as proxy:
        for scheme in ("http", "socks"):
            os.environ["HTTPS_PROXY"] = proxy.url.replace("http://", f"{scheme}://me:hunter2@")
            line = ask(secure, base_url=far(secure)).ending
            assert "check HTTPS_PROXY" in line
            assert "hunter2" not in line


def test_a_certificate_counts_once_the_systems_store_has_its_authority(secure, mocker):
    assert "cannot trust the certificate" in ask(secure).ending
    store = ssl.get_default_verify_paths()._replace(openssl_cafile="ca.pem")
    mocker.patch("ssl.get_default_verify_paths", return_value=store)
    assert ask(secure).text == "Answer 1."


def test_ssl_cert_file_serves_loopback_too_but_only_for_the_certificates_own_names(secure):
    os.environ["SSL_CERT_FILE"] = "ca.pem"
    assert ask(secure).text == "Answer 1."
    assert "mismatch" in ask(secure, base_url=secure.url.replace("127.0.0.1", "localhost")).ending


def test_a_missing_ssl_cert_file_is_named_and_matters_only_for_https(secure, endpoint):
    os.environ["SSL_CERT_FILE"] = "missing.pem"
    assert ask(secure).ending.endswith("check SSL_CERT_FILE")
    assert ask(endpoint).text == "Answer 1."


def test_a_profiles_header_that_http_cannot_carry_is_refused_unseen(endpoint):
    line = ask(endpoint, headers={"X-Key": "a\nb"}).ending
    assert line == "the profile's header 'X-Key' must be ASCII, on one line"
