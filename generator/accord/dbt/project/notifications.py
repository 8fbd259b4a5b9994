"""The `notify` section of accord.yml."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from accord.contract.quantities import Duration
from accord.contract.values import (
    COUNT,
    DURATION,
    NAME,
    Fields,
    Keys,
    Value,
    list_of,
    one_of,
    parsed,
    short_or_long,
)
from accord.diagnostics import Position, problem
from accord.yamltree import nodes

WEBHOOK_FORMATS = ("slack", "json", "pagerduty", "teams", "openlineage")
AIRFLOW, OTLP = "airflow", "otlp"
_USELESS_KEYS = {
    AIRFLOW: ("email", "remind_every"),
    OTLP: ("email", "remind_every", "severity", "after"),
}


@dataclass(frozen=True)
class Route:
    team: str | None = None
    channel: str | None = None
    webhook_env: str | None = None
    format: str | None = None
    key_env: str | None = None
    headers_env: str | Mapping[str, str] | None = None
    """A variable that holds all the headers, or for each header the variable with its value."""
    email: tuple[str, ...] = ()
    severity: str | None = None
    after: int | None = None
    remind_every: Duration | None = None
    rules: tuple[str, ...] = ()
    """Rule ids or kinds. If there are any, the route is told only of their breaches."""
    dag: str | None = None
    rules_position: Position | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Notifications:
    after: int = 1
    routes: tuple[Route, ...] = ()
    catalog_url: str | None = None


def _parse_variable(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", text):
        raise ValueError(
            "This is not the name of an environment variable. Put the secret in a variable, and "
            "give that variable's name here, such as SLACK_WEBHOOK."
        )
    return text


def _parse_catalog_url(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s<>|?#]+", text):
        raise ValueError(
            "This must be a web address, without ? or #, like https://data.example.com/catalog."
        )
    return text.removesuffix("/index.html").rstrip("/")


def _parse_dag(text: str) -> str:
    if not re.fullmatch(r"(?!\.+$)[\w.-]{1,250}", text):
        raise ValueError("This is not a DAG's id. Use only letters, digits and _ . -.")
    return text


def _read_headers(node: nodes.Node) -> str | Mapping[str, str]:
    pairs = node.pairs if isinstance(node, nodes.Mapping) else []
    if not pairs:
        raise problem(
            node.position,
            "`headers_env` is empty. Write it like {Authorization: NAME_OF_A_VARIABLE}.",
        )
    return {key.text: _VARIABLE.read(value) for key, value in pairs}


def _route(fields: Fields) -> Route:
    route = Route(**fields.values, rules_position=fields.positions.get("rules"))
    if route.key_env and route.format not in (None, "pagerduty", AIRFLOW):
        message = "Only `format: pagerduty` and `format: airflow` take a key. Remove `key_env`."
        raise problem(fields.positions["key_env"], message)
    if route.rules_position and not route.rules:
        raise problem(
            route.rules_position, "`rules` is empty. List a rule's id or kind, or remove the key."
        )
    if bool(route.dag) != (route.format == AIRFLOW):
        raise problem(fields.position, "`format: airflow` and `dag` go together. Give both.")
    if route.format in _USELESS_KEYS and not route.webhook_env:
        message = (
            f"`format: {route.format}` needs `webhook_env`, the variable with the URL. Add it."
        )
        raise problem(fields.position, message)
    for key in _USELESS_KEYS.get(route.format or "", ()):
        if key in fields.values:
            message = f"`format: {route.format}` takes no `{key}`. Put that on another route."
            raise problem(fields.positions[key], message)
    is_reachable = route.webhook_env or route.email or route.key_env or route.format == "pagerduty"
    if not (route.team or route.channel or route.format == OTLP):
        message = "A route needs `team` or `channel`, to say whose alerts it takes. Add one."
        raise problem(fields.position, message)
    if not is_reachable:
        needed = "`webhook_env`, `email` or `format: pagerduty`"
        raise problem(fields.position, f"A route needs somewhere to send alerts. Add {needed}.")
    return route


_VARIABLE = parsed(_parse_variable, {})
_ROUTE = Keys(
    "a route",
    {
        "team": NAME,
        "channel": NAME,
        "webhook_env": _VARIABLE,
        "format": one_of("a webhook format", (*WEBHOOK_FORMATS, AIRFLOW, OTLP)),
        "key_env": _VARIABLE,
        "headers_env": short_or_long(Value(_VARIABLE.read, {}), Value(_read_headers, {})),
        "email": list_of(NAME),
        "severity": one_of("a severity for a route", ("warn", "error")),
        "after": COUNT,
        "remind_every": DURATION,
        "rules": list_of(NAME),
        "dag": parsed(_parse_dag, {}),
    },
)
NOTIFY = Keys(
    "`notify`",
    {
        "after": COUNT,
        "routes": list_of(_ROUTE.value(_route)),
        "catalog_url": parsed(_parse_catalog_url, {}),
    },
).value(lambda fields: Notifications(**fields.values))
