"""All that this site knows of Noticebar."""

import time

import jwt
import requests
from django.conf import settings
from django.db import transaction
from django.http import HttpResponse
from django.views.decorators.cache import never_cache
from requests.adapters import HTTPAdapter, Retry

NOTICEBAR = settings.NOTICEBAR_URL
api = requests.Session()
api.headers["Authorization"] = f"Bearer {settings.NOTICEBAR_API_KEY}"
# A notice with a dedupe_key is stored once, so even a POST may be tried again.
api.mount(NOTICEBAR, HTTPAdapter(max_retries=Retry(2, allowed_methods=None)))


def after_commit(method, path, **body):
    """A rollback sends nothing. A failure is logged, and does not break the user's action."""

    def call():
        api.request(method, f"{NOTICEBAR}/api/v1{path}", json=body, timeout=3).raise_for_status()

    transaction.on_commit(call, robust=True)


@never_cache
def token(request):
    user = request.user
    if not user.is_authenticated:
        return HttpResponse(status=401)
    claims = {"sub": str(user.pk), "exp": int(time.time()) + 600}
    claims["tags"] = ["staff"] if user.is_staff else []
    signed = jwt.encode(claims, settings.NOTICEBAR_TOKEN_SECRET, "HS256")
    return HttpResponse(signed, content_type="text/plain")


def push_worker(request):
    script = f'importScripts("{NOTICEBAR}/push-worker.js");'
    return HttpResponse(script, content_type="text/javascript")


def template_values(request):
    return {"noticebar_url": NOTICEBAR}


def content_security_policy(get_response):
    def middleware(request):
        response = get_response(request)
        response["Content-Security-Policy"] = (
            f"default-src 'none'; script-src {NOTICEBAR}; style-src 'self' {NOTICEBAR}; "
            f"connect-src 'self' {NOTICEBAR} {NOTICEBAR.replace('http', 'ws', 1)}; "
            "worker-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'"
        )
        return response

    return middleware
