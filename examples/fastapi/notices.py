"""All that this site knows of Noticebar."""

import logging
import os
import time

import jwt
import requests

URL = os.environ["NOTICEBAR_URL"]
POLICY = (
    f"default-src 'none'; script-src {URL}; style-src 'self' {URL}; "
    f"connect-src 'self' {URL} {URL.replace('http', 'ws', 1)}; "
    "worker-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'"
)
PUSH_WORKER = f'importScripts("{URL}/push-worker.js");'
_AUTHORISED = {"Authorization": f"Bearer {os.environ['NOTICEBAR_API_KEY']}"}


def token_for(user_id):
    claims = {"sub": user_id, "exp": int(time.time()) + 600}
    return jwt.encode(claims, os.environ["NOTICEBAR_TOKEN_SECRET"], "HS256")


def call(method, path, **body):
    """For a background task. A notice with a dedupe_key is stored once, so a retry is safe."""
    for pause in (0, 1, 5):
        time.sleep(pause)
        try:
            url = f"{URL}/api/v1{path}"
            requests.request(
                method, url, json=body, headers=_AUTHORISED, timeout=5
            ).raise_for_status()
        except requests.RequestException as error:
            logging.warning("Noticebar did not take %s %s: %s", method, path, error)
        else:
            return
