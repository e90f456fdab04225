from collections.abc import Callable
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.messages.middleware import MessageMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase

View = Callable[[HttpRequest], HttpResponse]

_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# Swagger UI and ReDoc write their own styles, and ReDoc searches in a worker.
_DOCS_POLICY = f"{_POLICY}; style-src 'self' 'unsafe-inline'; worker-src blob:"


def is_page(path: str) -> bool:
    return path.split("/")[1] in ("", "app", "admin")


def client_address(request: HttpRequest) -> str | None:
    """Of the forwarded addresses, only the last was written by our own proxy."""
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "") if settings.BEHIND_PROXY else ""
    try:
        return str(ip_address(forwarded.rpartition(",")[2].strip()))
    except ValueError:
        return request.META.get("REMOTE_ADDR")


def optional_trailing_slash(get_response: View) -> View:
    """Let API routes answer with or without the slash, since a redirect would lose a POST's body."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not is_page(request.path_info):
            request.path_info = request.path_info.removesuffix("/")
        return get_response(request)

    return middleware


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.get("Content-Type", "").startswith("text/html"):
            is_docs = request.resolver_match and request.resolver_match.url_name in ("docs", "redoc")
            response["Content-Security-Policy"] = _DOCS_POLICY if is_docs else _POLICY
        return response

    return middleware


class PageMessages(MessageMiddleware):
    """Only pages show messages, and their storage is costly to set up."""

    def process_request(self, request: HttpRequest) -> None:
        if is_page(request.path_info):
            super().process_request(request)


class LoginRequired(LoginRequiredMiddleware):
    """Django's looks for a session even for the API's views, which authenticate for themselves."""

    def process_view(
        self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        if not getattr(view_func, "login_required", True):
            return None
        return super().process_view(request, view_func, view_args, view_kwargs)
