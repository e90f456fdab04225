"""Serves HTTP from threads that stay.

Django's own ASGI handler starts a thread, and so a database connection, for every request, and
crosses between that thread and the event loop for each middleware. This one crosses once.
"""

import re
from collections.abc import AsyncIterator, Iterator
from typing import IO, Any

from django.core import signals
from django.core.cache import close_caches
from django.core.exceptions import BadRequest, RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.db import close_old_connections, connection, reset_queries
from django.http import HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse

from core.errors import Invalid
from project.errors import body_of
from project.lanes import Lane

# Routes that may wait for an agent, a model, a platform or a user's database.
_MAY_WAIT = re.compile(
    r"/agents/?$|/agents/[^/]+/[^/]+(/(run|test|invoke))?/?$|/app/new-agent/|/app/agents/[^/]+/run/"
    r"|/(api|app)/(tools|models|data|social-accounts)|/generate/|/app/posts/suggest"
    r"|/invoices/ocr|(/app)?/recommendations|/api/catalogues"
)


class PooledHandler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        # With a database server, every request waits, and another may as well work meanwhile.
        is_local = connection.vendor == "sqlite"
        # Requests that may wait have threads of their own, so they cannot starve pages or /health.
        self._quick = Lane("quick", 16, takes_turns=is_local)
        self._slow = Lane("slow", 128, takes_turns=is_local)
        # A thread's connection is seen to as each request ends, no query is logged, and no cache closes.
        signals.request_started.disconnect(close_old_connections)
        signals.request_started.disconnect(reset_queries)
        signals.request_finished.disconnect(close_caches)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        lane = self._slow if _MAY_WAIT.match(scope["path"]) else self._quick
        with body:
            response = await lane.run(self._respond, scope, body)
        if not isinstance(response, StreamingHttpResponse):
            await self.send_response(response, send)
            return
        if isinstance(chunks := response.streaming_content, Iterator):
            response.streaming_content = _read_in(lane, chunks)
        try:
            await self.send_response(response, send)
        finally:
            await lane.run(response.close)

    async def read_body(self, receive: Any) -> Any:
        """The embedded server hands over a large body as the file that it is already in."""
        first = [await receive()]

        async def from_the_start() -> Any:
            return first.pop() if first else await receive()

        return first[0].get("file") or await super().read_body(from_the_start)

    def _respond(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        try:
            request = ASGIRequest(scope, body)
        except (ValueError, LookupError, BadRequest):
            error = Invalid("The request's Content-Type header is malformed.")
            refusal = JsonResponse(body_of(error, scope["path"]), status=400)
            refusal["Content-Length"] = len(refusal.content)
            return refusal
        response = self.get_response(request)
        if request.method == "HEAD":
            _drop_body(response)
        # Either way, this thread's database connection is seen to in this thread.
        if response.streaming:
            close_old_connections()
        else:
            response.close()
        return response


def _drop_body(response: HttpResponseBase) -> None:
    """Daphne drops only the first piece, and the rest would be taken for the connection's next answer."""
    if isinstance(response, StreamingHttpResponse):
        response.streaming_content = ()
    elif isinstance(response, HttpResponse):
        response.content = b""


async def _read_in(lane: Lane, chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    while (chunk := await lane.run(next, chunks, None)) is not None:
        yield chunk
