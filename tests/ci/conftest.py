"""A stand-in, on loopback, for the comments of request 7 on GitHub and on GitLab."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import pytest

JOB = {"id": 1, "type": "Bot"}
MEMBER = {"id": 2, "type": "User"}
AUTHORS = {"job-token": JOB, "fork-token": JOB, "member-token": MEMBER}
THREAD = r"/repos/town/kiosk/issues/7/comments|/projects/5/merge_requests/7/notes"
EDIT = r"PATCH /repos/town/kiosk/issues/comments/(\d+)|PUT /projects/5/merge_requests/7/notes/(\d+)"


class CodeHost(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.comments, self.writes, self.forced = [], 0, None
        url = f"http://127.0.0.1:{self.server_port}"
        self.github = {
            "GITHUB_API_URL": url,
            "GITHUB_REPOSITORY": "town/kiosk",
            "GITHUB_REF": "refs/pull/7/merge",
            "no_proxy": "127.0.0.1",
        }
        self.gitlab = {
            "CI_API_V4_URL": url,
            "CI_MERGE_REQUEST_PROJECT_ID": "5",
            "CI_MERGE_REQUEST_IID": "7",
            "no_proxy": "127.0.0.1",
        }

    @property
    def texts(self):
        return [each["body"] for each in self.comments]

    def add(self, body, author):
        number = len(self.comments)
        self.comments.append({"id": number, "body": body, "user": author, "author": author})

    def answer(self, method, url, token, body):
        if token not in AUTHORS:
            return 401, {}
        if url.path == "/user":
            return (200, MEMBER) if token == "member-token" else (403, {})
        if method == "GET" and re.fullmatch(THREAD, url.path):
            query = {name: int(value) for name, [value] in parse_qs(url.query).items()}
            end = query["page"] * query["per_page"]
            return 200, self.comments[end - query["per_page"] : end]
        if token == "fork-token":
            return 403, {}
        self.writes += 1
        if method == "POST" and re.fullmatch(THREAD, url.path):
            self.add(body["body"], AUTHORS[token])
            return 201, {}
        if edit := re.fullmatch(EDIT, f"{method} {url.path}"):
            self.comments[int(edit[1] or edit[2])].update(body)
            return 200, {}
        return 404, {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        request = (self.command, urlsplit(self.path), token, body)
        status, answer = self.server.forced or self.server.answer(*request)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_PATCH = do_PUT = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def host():
    with CodeHost() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
