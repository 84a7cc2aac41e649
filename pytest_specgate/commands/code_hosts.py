"""The comments of the pull or merge request that this CI job runs for, on GitHub or GitLab."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

_TOKEN = "SPECGATE_TOKEN"
_PAGE_SIZE = 100
_MOST_PAGES = 100
_SECONDS = 30
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


class HostError(Exception):
    pass


class _Refused(HostError):
    pass


@dataclass(frozen=True)
class Comment:
    id: int
    text: str


@dataclass(frozen=True)
class Thread:
    api: str
    comments_path: str
    edit_method: str
    edit_path: str  # a comment's ID follows it
    author_key: str

    def own_comments(self) -> Iterator[Comment]:
        """Anybody can post our marker, and could then rewrite a verdict put in that comment."""
        try:
            own_id = self._own_id()
            for page in range(1, _MOST_PAGES + 1):
                listed = self._call(
                    "GET", f"{self.comments_path}?per_page={_PAGE_SIZE}&page={page}"
                )
                for each in listed:
                    author = each[self.author_key] or {}
                    is_own = author.get("id") == own_id if own_id else author.get("type") == "Bot"
                    if is_own:
                        yield Comment(int(each["id"]), each["body"] or "")
                if len(listed) < _PAGE_SIZE:
                    return
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise HostError("the API's answer is not in its documented shape") from error
        raise HostError(f"there are more than {_MOST_PAGES * _PAGE_SIZE:,} comments")

    def post(self, text: str) -> None:
        self._call("POST", self.comments_path, text)

    def edit(self, comment: Comment, text: str) -> None:
        self._call(self.edit_method, f"{self.edit_path}/{comment.id}", text)

    def _own_id(self) -> object:
        """None for the token of a GitHub job or app, which is no user and comments as a bot."""
        try:
            return self._call("GET", "/user")["id"]
        except _Refused:
            return None

    def _call(self, method: str, path: str, text: str | None = None) -> Any:
        token = _variable(_TOKEN)
        if not token.isprintable():  # http.client would show it in its error
            raise HostError(f"{_TOKEN} holds more than one line")
        body = None if text is None else json.dumps({"body": text}).encode()
        try:
            headers = {"Content-Type": "application/json"}
            request = Request(self.api + path, body, headers, method=method)
            request.add_unredirected_header("Authorization", f"Bearer {token}")
            with urlopen(request, timeout=_SECONDS) as response:
                return json.load(response)
        except HTTPError as error:
            said = f"the API answered {error.code} to {method} {path}"
            if error.code in _REFUSALS:
                raise _Refused(
                    f"{said}. The token may lack write access, as a fork's does."
                ) from error
            raise HostError(said) from error
        except (OSError, HTTPException, ValueError) as error:
            raise HostError(f"{method} {path} failed: {error}") from error


def current_thread() -> Thread | None:
    if pull := re.fullmatch(r"refs/pull/(\d+)/merge", os.environ.get("GITHUB_REF", "")):
        issues = f"/repos/{_variable('GITHUB_REPOSITORY')}/issues"
        api = _variable("GITHUB_API_URL")
        return Thread(api, f"{issues}/{pull[1]}/comments", "PATCH", f"{issues}/comments", "user")
    if number := os.environ.get("CI_MERGE_REQUEST_IID"):
        project = _variable("CI_MERGE_REQUEST_PROJECT_ID")
        notes = f"/projects/{project}/merge_requests/{number}/notes"
        return Thread(_variable("CI_API_V4_URL"), notes, "PUT", notes, "author")
    return None


def _variable(name: str) -> str:
    if value := os.environ.get(name, "").strip():
        return value
    raise HostError(f"{name} is not set")
