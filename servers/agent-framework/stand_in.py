"""What the server's scripted model and the middle's have in common."""

from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from typing import Any

from agent_framework import (
    BaseChatClient,
    ChatResponse,
    ChatResponseUpdate,
    FunctionInvocationLayer,
    Message,
    ResponseStream,
)


class StandIn(FunctionInvocationLayer[Any], BaseChatClient[Any]):
    """A chat client that gives its updates as a stream or as one response, as it is asked."""

    @abstractmethod
    def _updates(self, messages: Sequence[Message]) -> AsyncIterator[ChatResponseUpdate]: ...

    def _inner_get_response(
        self,
        *,
        messages: Sequence[Message],
        stream: bool,
        options: Mapping[str, Any],
        **kwargs: Any,
    ) -> Awaitable[ChatResponse] | ResponseStream[ChatResponseUpdate, ChatResponse]:
        updates = self._build_response_stream(self._updates(messages))
        return updates if stream else updates.get_final_response()
