"""The operator's URL and secret, and one signed request to it."""

import re
import time
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

import urllib3
from standardwebhooks import Webhook
from urllib3.exceptions import ConnectTimeoutError, HTTPError, InvalidHeader, SSLError

from noticebar.core.settings import Settings, SetupError
from noticebar.outbox.channel import Deferred, Fault, SetupRefused, Unreachable

TIMEOUT_SECONDS = 15
_SHORTEST_KEY = 24
_LONGEST_ANSWER = 4_096
_MAKE_A_SECRET = 'Make one with: echo "whsec_$(openssl rand -base64 32)"'


@dataclass(frozen=True)
class Endpoint:
    url: urllib3.util.Url = field(repr=False)
    key: bytes = field(repr=False)

    @property
    def origin(self) -> str:
        """The rest of the URL may be a secret."""
        return f"{self.url.scheme}://{self.url.netloc}"

    def post(self, pool: urllib3.PoolManager, webhook_id: str, body: str) -> str:
        """The answer's status. It raises as the outbox expects, and follows no redirect."""
        try:
            response = pool.urlopen(
                "POST",
                self.url._replace(auth=None).url,
                body=body.encode(),
                headers=self._headers(webhook_id, body),
                redirect=False,
                retries=False,
                timeout=TIMEOUT_SECONDS,
                preload_content=False,
            )
        except (ConnectTimeoutError, SSLError) as error:
            cause = error.__cause__ or error
            raise Unreachable(f"{self.origin} cannot be reached: {cause}.") from None
        except HTTPError as error:
            raise Deferred(f"no answer ({type(error).__name__})") from None
        # A short answer is read to its end, which leaves its connection open for the next.
        with suppress(HTTPError):
            response.read(_LONGEST_ANSWER, decode_content=False)
        response.close()
        response.release_conn()
        return self._judged(response)

    def _headers(self, webhook_id: str, body: str) -> dict[str, str]:
        # The receiver compares this with its own clock, so it is the machine's.
        seconds = int(time.time())
        signature = Webhook(self.key).sign(webhook_id, datetime.fromtimestamp(seconds, UTC), body)
        account = self.url.auth and unquote(self.url.auth)
        return urllib3.make_headers(user_agent="Noticebar", basic_auth=account) | {
            "content-type": "application/json",
            "webhook-id": webhook_id,
            "webhook-timestamp": str(seconds),
            "webhook-signature": signature,
        }

    def _judged(self, response: urllib3.BaseHTTPResponse) -> str:
        answer = f"HTTP {response.status}"
        if 200 <= response.status < 300:
            return answer
        if response.status == 410:
            advice = "Change or unset NOTICEBAR_WEBHOOK_URL."
            raise SetupRefused(f"{self.origin} wants no more webhooks: {answer}. {advice}")
        if 300 <= response.status < 400:
            raise Deferred(f"{answer}, and redirects are not followed")
        with suppress(InvalidHeader, ValueError, OverflowError):
            if seconds := urllib3.Retry().get_retry_after(response):
                raise Deferred(answer, Fault.MESSAGE, retry_after=timedelta(seconds=seconds))
        raise Deferred(answer)


def endpoint_of(settings: Settings) -> Endpoint | None:
    if not settings.webhook_url:
        return None
    if not settings.webhook_secret:
        raise SetupError(
            f"NOTICEBAR_WEBHOOK_URL is set, so also set NOTICEBAR_WEBHOOK_SECRET. {_MAKE_A_SECRET}"
        )
    url, secret = settings.webhook_url, settings.webhook_secret
    return Endpoint(_url(url.get_secret_value().strip()), _key(secret.get_secret_value().strip()))


def _url(typed: str) -> urllib3.util.Url:
    with suppress(ValueError):
        url = urllib3.util.parse_url(typed)
        if url.scheme in ("http", "https") and url.host:
            return url
    raise SetupError("NOTICEBAR_WEBHOOK_URL must be an address such as https://example.org/hooks")


def _key(secret: str) -> bytes:
    with suppress(ValueError):
        if found := re.fullmatch(r"(?:whsec_)?([A-Za-z0-9+/]+)=*", secret):
            key = b64decode(found[1] + "==")
            if len(key) >= _SHORTEST_KEY:
                return key
    raise SetupError(
        f"NOTICEBAR_WEBHOOK_SECRET must be whsec_ and then at least {_SHORTEST_KEY} bytes in "
        f"base64. {_MAKE_A_SECRET}"
    )
