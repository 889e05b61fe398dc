"""What the engines with a JSON API share."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from app.search.engines.base import EngineRequest
from app.search.query import Query


def post_json(url: str, fields: Mapping[str, object]) -> EngineRequest:
    """A field that is None or empty is left out."""
    body = json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False).encode()
    return EngineRequest(url, {}, {"accept": "application/json", "content-type": "application/json"}, body=body)


class Domains(NamedTuple):
    """A query for an engine that has fields in place of `site:`. What they cannot hold is left to the rows' filter."""

    text: str
    included: list[str]
    excluded: list[str]

    @classmethod
    def of(cls, query: Query) -> "Domains":
        included = [site.host for site in query.sites]
        excluded = [site.host for site in query.excluded_sites if "." in site.host and not site.path]
        text = (query.keywords or query.text) if query.sites or query.excluded_sites else query.text
        return cls(text, included if all("." in host for host in included) else [], excluded)
