"""Status and alerts, from a history that the test supplies in the warehouse's place."""

from datetime import datetime, timezone
from xml.etree import ElementTree

import pytest

from accord.monitoring.alerts.delivery import Courier, DeliveryError
from accord.monitoring.alerts.messages import Message
from accord.monitoring.alerts.routes import Destination
from accord.monitoring.history import History
from servers import free_port, web_server

CONTRACT = """
    owner: {team: Sales Ops, slack_channel: "#sales"}
    consumers: [{team: bi, columns: [at]}]
    schema: [{name: at, type: timestamp, nullable: false}]
    sla: {freshness: 1h}
"""


@pytest.fixture
def record(workspace, monkeypatch):
    history = History(datetime(2030, 1, 1, tzinfo=timezone.utc))
    for command in ("status", "notify"):
        monkeypatch.setattr(f"accord.cli.{command}.read_history", lambda dbt: history)
    monkeypatch.setenv("ACCORD_WEBHOOK_URL", "http://127.0.0.1/unused")
    workspace.write({"models/orders.sql": "", "contracts/orders.yml": CONTRACT})

    def record(rule, status, in_a_row=1):
        row = dict.fromkeys(
            ("failures", "measured", "recent_breaches", "breaches_in_a_row"), str(in_a_row)
        )
        row |= dict.fromkeys(("since", "checked_at"), "2030-01-01 00:00:00")
        row |= {
            "rule_id": f"accord_orders__{rule}",
            "status": status,
            "limits": "a limit",
            "message": "a fact",
        }
        history.rows["rules", "model.shop.orders"].append(row)

    return record


def due(workspace, *flags):
    return [
        (m["event"], m["to"]) for m in workspace.json("notify", "--dry-run", *flags)["messages"]
    ]


@pytest.mark.parametrize(
    ("results", "state", "event"),
    [
        ([], "unknown", None),
        (["pass"], "valid", None),
        (["pass", "skipped"], "unknown", None),
        (["fail", "skipped"], "broken", "broken"),
        (["warn"], "warning", None),
    ],
)
def test_states(workspace, record, results, state, event):
    record("sla_freshness", "pass")
    for status in results:
        record("at_not_null", status)
    (contract,) = workspace.json("status", code=int(state == "broken"))["contracts"]
    assert contract["status"] == state
    assert due(workspace) == [(event, "ACCORD_WEBHOOK_URL")] * bool(event)


def test_an_alert_is_held_back_until_enough_breaches_in_a_row(workspace, record):
    workspace.write({"accord.yml": "notify: {after: 2}"})
    record("sla_freshness", "warn")
    assert due(workspace) == []
    record("sla_freshness", "warn", in_a_row=2)
    assert due(workspace) == [("missed", "ACCORD_WEBHOOK_URL")]


def test_routes_sunsets_and_the_digest(workspace, record, monkeypatch):
    monkeypatch.setenv("ACCORD_WEBHOOK_URL_SALES_OPS", "http://127.0.0.1/team")
    monkeypatch.setenv("CHANNEL_HOOK", "http://127.0.0.1/channel")
    routes = "notify: {routes: [{channel: sales, webhook_env: CHANNEL_HOOK}, {team: bi, email: bi@example.com}]}"
    workspace.write(
        {"accord.yml": routes, "contracts/orders.yml": CONTRACT + "    sunset: 2030-01-15"}
    )
    places = ["ACCORD_WEBHOOK_URL_SALES_OPS", "CHANNEL_HOOK", "bi@example.com"]
    assert due(workspace) == [("sunset", place) for place in places]
    record("at_not_null", "fail", in_a_row=3)
    digests = workspace.json("notify", "--dry-run", "--digest")["messages"]
    assert [message["to"] for message in digests] == places
    assert "at.not_null: a fact (limit: a limit); breached 3 times" in digests[0]["text"]


def test_junit_and_prometheus(workspace, record):
    record("at_not_null", "fail", in_a_row=3)
    suite = ElementTree.fromstring(workspace.accord("status", "--format", "junit", code=1).stdout)[
        0
    ]
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["2", "1", "1"]
    metrics = workspace.accord("status", "--format", "prometheus", code=1).stdout.splitlines()
    assert 'accord_contract_status{contract="orders",major="0",status="broken"} 1' in metrics
    assert 'accord_rule_failures{contract="orders",major="0",rule="at.not_null"} 3' in metrics


MESSAGE = Message("broken", "<!channel> & co", [])


def test_retries_wait_as_told_and_text_is_escaped():
    waits = []
    with web_server() as web:
        web.answers += [(429, {"Retry-After": "7"}), (500, {})]
        courier = Courier(waits.append)
        for kind in ("slack", "slack", "json"):
            courier.send(MESSAGE, Destination(kind, "HOOK", web.url))
    assert waits == [7, 2, 1]
    assert [body["text"] for body in web.accepted] == [
        *["&lt;!channel&gt; &amp; co"] * 2,
        "<!channel> & co",
    ]


@pytest.mark.parametrize(
    "answers",
    [[(302, {"Location": "/"})], [(403, {})], [(503, {})] * 4, [(429, {"Retry-After": "9999"})]],
)
def test_what_does_not_count_as_delivered(answers):
    with web_server() as web, pytest.raises(DeliveryError, match=str(answers[0][0])):
        web.answers += answers
        Courier(lambda seconds: None).send(MESSAGE, Destination("slack", "HOOK", web.url))
    assert web.answers == web.accepted == []


@pytest.mark.parametrize(
    "url", ["file:///token", "http://127.0.0.1:token/", "http://127.0.0.1:{}/token"]
)
def test_an_error_never_quotes_the_url(url):
    with pytest.raises(DeliveryError) as caught:
        Courier(lambda seconds: None).send(
            MESSAGE, Destination("slack", "HOOK", url.format(free_port()))
        )
    assert "token" not in str(caught.value)
