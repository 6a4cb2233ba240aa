"""LangChain's chat model. Every use of its private methods is here."""

from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack
from typing import Any, cast

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessageChunk, ChatMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai.chat_models.base import BaseChatOpenAI


class Model(BaseChatOpenAI):
    async def chunks(
        self, request: dict[str, Any], tracers: list[BaseCallbackHandler]
    ) -> AsyncGenerator[AIMessageChunk, None]:
        """`request` holds the SDK's arguments, with the messages in `extra_body`.

        There they go out as they are. LangChain's conversion would drop a server's own fields,
        and take longer with every turn, so it gets a copy only for a trace.
        """
        async with AsyncExitStack() as cleanup:
            if not tracers:
                # All that `astream` adds is for callbacks, such as keeping and adding up chunks.
                async for generation in self._astream([], request=request, cleanup=cleanup):
                    yield cast(AIMessageChunk, generation.message)
                return
            messages = [
                ChatMessage(role=each["role"], content=each["content"] or "")
                for each in request["extra_body"]["messages"]
            ]
            traced: Any = self.astream(
                messages, {"callbacks": tracers}, request=request, cleanup=cleanup
            )
            cleanup.push_async_callback(traced.aclose)
            async for chunk in traced:
                yield chunk

    def _astream(  # type: ignore[override]
        self, messages: Any, *, request: dict[str, Any], cleanup: AsyncExitStack, **options: Any
    ) -> AsyncGenerator[ChatGenerationChunk, None]:
        """LangChain leaves a stream that is abandoned, and its connection, to the collector."""
        chunks: Any = super()._astream(messages, **options, **request)
        cleanup.push_async_callback(chunks.aclose)
        return cast(AsyncGenerator[ChatGenerationChunk, None], chunks)

    def _get_invocation_params(self, stop: list[str] | None = None, **_: Any) -> dict[str, Any]:
        """These go into a trace, so the request, which holds the credential, is left out."""
        return super()._get_invocation_params(stop)

    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: Any
    ) -> ChatGenerationChunk | None:
        """Keep the fields that LangChain drops: reasoning, odd tool calls, the server's own."""
        (choice,) = chunk["choices"]
        rest = {name: value for name, value in choice["delta"].items() if value}
        choice["delta"] = {"content": str(rest.pop("content", ""))}
        generation = super()._convert_chunk_to_generation_chunk(chunk, AIMessageChunk, None)
        if generation:
            generation.message.response_metadata |= generation.generation_info or {}
        if generation and rest:
            # In a list, because LangChain adds up the chunks, and any two lists can be added.
            generation.message.additional_kwargs["deltas"] = [{"delta": rest}]
        return generation
