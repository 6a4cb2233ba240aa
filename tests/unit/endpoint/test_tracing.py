import langsmith
import pytest

from tests.support.asking import ask
from tests.support.network import LangSmith, dead_port
from vimai.backends.endpoint import tracing


@pytest.fixture
def flush(mocker):
    """The wait for traces. None are made, so that nothing is sent once the test's port is free."""
    mocker.patch.dict(tracing._accounts, clear=True)
    mocker.patch("vimai.backends.endpoint.tracing.LangChainTracer.on_chat_model_start")
    mocker.patch("vimai.backends.endpoint.tracing.LangChainTracer.on_llm_end")
    yield mocker.patch.object(langsmith.Client, "flush")
    for account in tracing._accounts.values():
        account.client.cleanup()


def test_the_exit_does_not_wait_for_a_tracing_server_that_has_never_replied(
    endpoint, flush, mocker
):
    mocker.patch.object(tracing, "GREETING_SECONDS", 0)
    mocker.patch.object(langsmith.Client, "info", langsmith.schemas.LangSmithInfo())
    with dead_port(accepts=False) as url:
        assert ask(endpoint, langsmith_api_key="k", langsmith_endpoint=url).text == "Answer 1."
        flush.assert_not_called()


def test_the_exit_waits_a_second_at_most_for_one_that_has(endpoint, flush, mocker):
    mocker.patch.object(tracing, "GREETING_SECONDS", 30)
    with LangSmith() as server:
        ask(endpoint, langsmith_api_key="k", langsmith_endpoint=server.url)
        flush.assert_called_once_with(1)
