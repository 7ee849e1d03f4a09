"""Who may use the app, and what its pages may do.

Every address is ``/SECRET/LANGUAGE/...``. The secret is in the path and not in a cookie, because
browsers send a host's cookies to all its ports, where another person's server may listen.
"""

import secrets
from collections.abc import Iterable
from typing import TYPE_CHECKING

from werkzeug import Request, Response
from werkzeug.utils import redirect

from fourfold.language import LANGUAGES, say, speaking

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

LOOPBACK = "127.0.0.1"
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self' 'unsafe-inline'",  # plotly.js writes styles into the page
    "img-src 'self' data:",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    # Never the path. With "no-referrer", our own forms would come from the Origin "null".
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """Passes on only the owner's requests, each in the language of its address."""

    def __init__(self, site: "WSGIApplication", port: int, lang: str) -> None:
        self._site, self._lang = site, lang
        self._secret = secrets.token_urlsafe(24)
        self._ticket: str | None = None
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {LOOPBACK + suffix, "localhost" + suffix}
        self._origin = f"http://{LOOPBACK}{suffix}"

    @property
    def link(self) -> str:
        return f"{self._origin}/{self._secret}/{self._lang}/"

    def link_for_one_use(self) -> str:
        """For starting a browser, whose arguments everyone on the computer can list."""
        self._ticket = secrets.token_urlsafe(24)
        return f"{self._origin}/{self._ticket}/"

    def __call__(self, environ: "WSGIEnvironment", start: "StartResponse") -> Iterable[bytes]:
        request = Request(environ, shallow=True)
        given, lang, rest = [*environ["PATH_INFO"].split("/", 3), "", "", ""][1:4]
        if not self._is_from_here(request):
            answer = self._refusal()
        elif _matches(given, self._ticket):
            self._ticket = None
            answer = redirect(f"{self.link}?{request.query_string.decode('latin-1')}".rstrip("?"))
        elif not _matches(given, self._secret):
            answer = self._refusal()
        elif lang not in LANGUAGES:
            answer = redirect(self.link)
        else:
            environ |= {"SCRIPT_NAME": f"/{given}/{lang}", "PATH_INFO": f"/{rest}"}
            with speaking(lang, form=True):
                answer = Response.from_app(self._site, environ)
        answer.headers.update(HEADERS)
        answer.headers.setdefault("Cache-Control", "no-store")  # keep data out of the disk cache
        return answer(environ, start)

    def _is_from_here(self, request: Request) -> bool:
        """Another Host is a name rebound to this computer, and another Origin is another site."""
        host = request.headers.get("Host")
        if host not in self._hosts:
            return False
        if request.origin is None:
            return request.method in ("GET", "HEAD")
        return request.origin == f"http://{host}"

    def _refusal(self) -> Response:
        return Response("\n\n".join(say("app.refused", lang) for lang in LANGUAGES), 403)


def _matches(given: str, secret: str | None) -> bool:
    return secret is not None and secrets.compare_digest(given.encode(), secret.encode())
