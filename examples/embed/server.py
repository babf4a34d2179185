"""A site that is not Flask. It serves one page, and signs tokens for whoever is signed in."""

import os
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import jwt

NOTICEBAR_URL = os.environ.get("NOTICEBAR_URL", "http://127.0.0.1:8000")
SECRET = os.environ["NOTICEBAR_TOKEN_SECRET"]
PAGE = Path(__file__).with_name("index.html").read_text()


def token_for(user_id):
    return jwt.encode({"sub": user_id, "exp": int(time.time()) + 600}, SECRET, "HS256")


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/noticebar-token":
            # Here everybody is Ada. Take the id from your session; give a visitor an empty answer.
            self.answer("text/plain", token_for("ada"))
        else:
            self.answer("text/html", PAGE.replace("https://notices.example.org", NOTICEBAR_URL))

    def answer(self, content_type, text):
        self.send_response(200)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "9000"))), Site).serve_forever()
