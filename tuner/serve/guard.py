"""Let only the user's own browser in: the pages show their sources."""

import secrets
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from flask import abort, redirect, request
from werkzeug import Response


class Guard:
    """Checks each request's `Host` header and its token."""

    def __init__(self, host: str) -> None:
        self.token = secrets.token_urlsafe(24)
        self._host = host

    def check(self) -> Response | None:
        """Refuse the request, or move a token from its address into a cookie."""
        if not self._is_ours(request.headers.get("Host", "")):
            abort(403, "The Host header names another site. Open the address that tuner printed.")
        cookie = f"tuner-{request.environ['SERVER_PORT']}"  # All ports share their cookies.
        given = request.args.get("token", request.cookies.get(cookie, ""))
        if not secrets.compare_digest(given.encode(), self.token.encode()):
            abort(403, "Open the address that `tuner serve` printed, which holds its token.")
        if "token" not in request.args or request.path.startswith("/api/"):
            return None
        rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        response = redirect(f"{request.base_url}?{rest}" if rest else request.base_url)
        response.set_cookie(cookie, self.token, httponly=True, samesite="Lax")
        return response

    def _is_ours(self, header: str) -> bool:
        """Return whether a header names this server. Another site can only come by its own name."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
            if name in ("localhost", self._host.lower()):
                return True
            return ip_address(name).is_loopback or ip_address(self._host).is_unspecified
        except ValueError:
            return False
