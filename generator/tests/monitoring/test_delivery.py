"""Each service's payload against its own client, and servers that misbehave."""

import hashlib
import itertools
import json
import re
from types import SimpleNamespace
from unittest import mock

import pagerduty
import pytest
from microsoft_teams.cards import AdaptiveCard, OpenUrlAction, RichTextBlock, TextRun
from openlineage.client import event_v2 as lineage
from openlineage.client.facet_v2 import data_quality_assertions_dataset as quality
from openlineage.client.serde import Serde

from accord import network
from accord.dbt.project.notifications import Notifications
from accord.dbt.project.project import DbtProject
from accord.monitoring.alerts import delivery
from accord.monitoring.alerts import mail as mailing
from accord.monitoring.alerts.messages import Message, Record
from accord.monitoring.alerts.routes import Destination, by_name
from accord.monitoring.history import History, read_history
from servers import dripping_server, free_port, mail_server, web_server
from workspace import Workspace

HOSTILE = "<!channel> & [x](http://x) *co*"


@pytest.fixture
def waits(monkeypatch):
    waits = []
    for module in (network, delivery, mailing):
        monkeypatch.setattr(module, "time", SimpleNamespace(sleep=waits.append))
    return waits


@pytest.fixture
def web(shop, waits, monkeypatch):
    shop.workspace.write({"contracts/revenue.yml": None})
    shop.edit("team: Sales Ops", f"team: '{HOSTILE}'")
    shop.build(1, n_range="fail")
    route(shop, "")
    with web_server() as web:
        monkeypatch.setenv("HOOK", f"{web.url}/secret-token")
        yield web


def route(shop, more, *others):
    routes = ", ".join([f"{{channel: sales, webhook_env: HOOK, {more}}}", *others])
    shop.workspace.write(
        {"accord.yml": f"notify: {{catalog_url: 'https://example.com', routes: [{routes}]}}"}
    )


def errors(shop):
    return [message["error"] for message in shop.workspace.json("notify", code=1)["messages"]]


def test_slack_gets_text_that_pages_nobody(shop, web):
    shop.workspace.accord("notify")
    ((text, is_markdown),) = (body.values() for body in web.accepted)
    assert "&lt;!channel&gt; &amp; [x]" in text and not is_markdown


@pytest.fixture
def paged(shop, web, monkeypatch):
    """Runs `notify`, and gives the key of the last event."""
    route(shop, "format: pagerduty, remind_every: 1 hour")
    monkeypatch.setenv("ACCORD_PAGERDUTY_KEY", "k" * 32)

    def notify():
        shop.workspace.accord("notify")
        return web.accepted[-1]["event_action"], web.accepted[-1]["dedup_key"]

    return notify


def test_another_target_does_not_resolve_this_ones_incident(shop, paged):
    _, ours = paged()
    shop.warehouse.target = "staging"
    shop.warehouse.stored["alerts"].clear()
    _, theirs = paged()
    shop.build(2)
    assert paged() == ("resolve", theirs) != ("resolve", ours)


def test_an_incident_that_was_stored_without_its_key_is_reminded_of_and_resolved(shop, web, paged):
    paged()
    (row,) = shop.warehouse.stored["alerts"]
    row["incident_key"] = None
    released = "accord-" + hashlib.sha256(row["subject"].encode()).hexdigest()[:32]
    shop.build(2, n_range="fail")
    assert paged() == ("trigger", released)
    shop.build(3)
    assert paged() == ("resolve", released)


def test_pagerduty_gets_what_its_client_would_send_and_one_key_a_rule(shop, web, monkeypatch):
    route(shop, "format: pagerduty")
    assert errors(shop) == ["ACCORD_PAGERDUTY_KEY is not set"]
    monkeypatch.setenv("ACCORD_PAGERDUTY_KEY", "k" * 32)
    for number, results in enumerate(({"n_range": "fail"}, {"at_not_null": "fail"}), 2):
        shop.build(number, **results)
        shop.workspace.accord("notify")
    first, second, resolved = web.accepted
    assert first["dedup_key"] == resolved["dedup_key"] != second["dedup_key"]
    assert first["payload"]["severity"] == "error" and len(first["dedup_key"]) <= 255

    # The client takes only https, so what it would post is caught before it is sent.
    client, posted = pagerduty.EventsApiV2Client("k" * 32, base_url="https://127.0.0.1:9"), []

    def catch(method, url, **given):
        # The method that this replaces adds the key to the body.
        posted.append({"routing_key": "k" * 32} | given["json"])
        return mock.Mock(status_code=202, is_success=True, json=lambda: {"dedup_key": "a"})

    monkeypatch.setattr(client, "request", catch)
    details = first["payload"]
    client.trigger(details["summary"], details["source"], first["dedup_key"], "error", details, links=first["links"])  # fmt: skip
    client.resolve(first["dedup_key"])
    assert posted == [first, resolved]


def test_pagerdutys_own_address_is_the_default(shop, monkeypatch):
    monkeypatch.setenv("ACCORD_WEBHOOK_FORMAT", "pagerduty")
    monkeypatch.setenv("ACCORD_PAGERDUTY_KEY", "k" * 32)
    found = by_name("ACCORD_PAGERDUTY_KEY", Notifications())
    assert found.address == f"{pagerduty.EventsApiV2Client('k').url}/v2/enqueue"


def test_teams_gets_a_card_that_its_sdk_reads(shop, web):
    route(shop, "format: teams")
    shop.workspace.accord("notify")
    (body,) = web.accepted
    (attachment,) = body["attachments"]
    assert (body["type"], attachment["contentType"]) == (
        "message",
        "application/vnd.microsoft.card.adaptive",
    )
    card = attachment["content"]
    runs = [run for block in card["body"] for run in block["inlines"]]
    parts = {
        AdaptiveCard: [card],
        RichTextBlock: card["body"],
        TextRun: runs,
        OpenUrlAction: card["actions"],
    }
    for kind, found in parts.items():
        assert found and not any(kind.model_validate(part).model_extra for part in found)
    assert f"Owner: {HOSTILE}, #sales" in [run["text"] for run in runs]


def test_openlineage_gets_what_its_client_would_send(shop, web):
    route(shop, "format: openlineage")
    shop.workspace.accord("notify")
    (event,) = web.accepted
    (dataset,) = event["inputs"]
    assertions = [
        quality.Assertion(**a)
        for a in dataset["inputFacets"]["dataQualityAssertions"]["assertions"]
    ]
    assert [(a.assertion, a.column) for a in assertions if not a.success] == [("range", "n")]
    facet = quality.DataQualityAssertionsDatasetFacet(assertions, producer=event["producer"])
    expected = lineage.RunEvent(
        eventType=lineage.RunState.FAIL,
        eventTime=event["eventTime"],
        producer=event["producer"],
        run=lineage.Run(event["run"]["runId"]),
        job=lineage.Job("accord", "model.shop.orders"),
        inputs=[lineage.InputDataset("postgres://db.example.com:5432", "shop.main.orders", inputFacets={"dataQualityAssertions": facet})],
    )  # fmt: skip
    assert json.loads(Serde.to_json(expected).replace('"params": {}, ', "")) == event


@pytest.mark.parametrize(
    ("server", "namespace"),
    [
        ({"type": "snowflake", "account": "xy12345"}, "snowflake://xy12345.us-west-1.aws"),
        ({"type": "snowflake", "account": "xy12345.us-east-1", "host": "h", "port": "443"}, "snowflake://xy12345.us-east-1.aws"),
        ({"type": "snowflake", "account": "xy12345.east-us-2.azure"}, "snowflake://xy12345.east-us-2.azure"),
        ({"type": "snowflake", "account": "Acme-Shop.privatelink"}, "snowflake://Acme-Shop"),
        ({"type": "bigquery"}, "bigquery"),
        ({"type": "databricks", "host": "h"}, "databricks://h"),
        ({"type": "duckdb", "path": "shop.duckdb"}, "duckdb://shop.duckdb"),
        *(({"type": name, "host": "h", "port": "1"}, f"{name}://h:1") for name in ("redshift", "spark", "trino")),
    ],
)  # fmt: skip
def test_a_dataset_has_the_namespace_that_openlineages_dbt_integration_gives_it(
    shop, web, server, namespace
):
    route(shop, "format: openlineage")
    shop.warehouse.server = server
    shop.workspace.accord("notify")
    assert web.accepted[0]["inputs"][0]["namespace"] == namespace


@pytest.mark.parametrize(("written", "named"), [("{{ env_var('ACCOUNT') }}", "acme-my_shop"), ("other", "acme-my-shop")])  # fmt: skip
def test_a_snowflake_account_keeps_the_profiles_underscores(tmp_path, monkeypatch, written, named):
    monkeypatch.setenv("ACCOUNT", "acme-my_shop")
    project = DbtProject(Workspace(tmp_path, {"type": "snowflake", "account": written}).root)
    context = {"kind": "context", "now": "2030-01-01", "relations": {}, "datasets": {}}
    context |= {"target": "dev", "server": {"type": "snowflake", "account": "acme-my-shop"}}
    dbt = SimpleNamespace(project=project, answers=lambda *_: [context])
    assert read_history(dbt).server["account"] == named


@pytest.mark.parametrize(
    ("stated", "value"),
    [("{Authorization: TOKEN}", "Bearer t"), ("TOKEN", '{"Authorization": "Bearer t"}'), ("TOKEN", "Authorization: Bearer t")],
)  # fmt: skip
def test_headers_come_from_the_environment(shop, web, monkeypatch, stated, value):
    route(shop, f"headers_env: {stated}")
    assert errors(shop) == ["TOKEN is not set"]
    monkeypatch.setenv("TOKEN", value)
    shop.workspace.accord("notify")
    assert web.headers[-1]["Authorization"] == "Bearer t"


@pytest.mark.parametrize("absurd", ["Fri, 31 Dec 99999999999 23:59:59 GMT", "soon", "-5"])
def test_retries_wait_as_told_if_that_makes_sense(shop, web, waits, absurd):
    web.answers += [(429, {"Retry-After": "7"}), (500, {}), (503, {"Retry-After": absurd})]
    shop.workspace.accord("notify")
    assert (waits, len(web.accepted)) == ([7, 2, 4], 1)


@pytest.mark.parametrize(
    "answers",
    [[(302, {"Location": "/"})], [(403, {})], [(503, {})] * 4, [(429, {"Retry-After": "9999"})], [(429, {"Retry-After": "Fri, 31 Dec 9999 23:59:59 GMT"})]],
)  # fmt: skip
def test_what_does_not_count_as_delivered_goes_out_next_time(shop, web, answers):
    web.answers += answers
    assert str(answers[0][0]) in errors(shop)[0]
    assert web.answers == web.accepted == []
    shop.workspace.accord("notify")
    assert len(web.accepted) == 1


@pytest.mark.parametrize(
    "url", ["file:///token", "http://127.0.0.1:token/", "http://127.0.0.1:{}/token"]
)
def test_an_error_never_quotes_the_url(shop, web, monkeypatch, url):
    monkeypatch.setenv("HOOK", url.format(free_port()))
    assert "token" not in shop.workspace.accord("notify", code=1).output


def test_a_server_that_drips_times_out_and_holds_up_no_other(shop, web, monkeypatch):
    monkeypatch.setattr(network, "TIMEOUT", 0.5)
    monkeypatch.setenv("SECOND", web.url)
    route(shop, "", "{team: bi, webhook_env: SECOND}")
    with dripping_server(lambda: bool(web.accepted)) as slow:
        monkeypatch.setenv("HOOK", slow.url)
        assert errors(shop) == ["the server did not answer in time", None]
    assert True in slow.seen


@pytest.mark.parametrize(
    ("verb", "answer", "retries"), [("QUIT", "421 Bye", []), ("RCPT", "450 Later", [1])]
)
def test_mail_arrives_once(shop, web, waits, monkeypatch, verb, answer, retries):
    shop.workspace.write({"accord.yml": "notify: {routes: [{team: bi, email: bi@example.com}]}"})
    with mail_server() as mail:
        monkeypatch.setenv("ACCORD_SMTP_URL", mail.url)
        mail.answers[verb].append(answer)
        shop.workspace.accord("notify")
    assert (len(mail.received), waits, mail.answers[verb]) == (1, retries, [])


def sent_to(web, kind, *messages):
    courier = delivery.Courier(History())
    for message in messages:
        courier.send(message, Destination(kind, "HOOK", web.url, "k" * 32))
    return web.accepted


@pytest.mark.parametrize("letter", ["a", '"', "&", "é", "😀"])
def test_a_long_message_fits_each_service_and_says_that_it_was_cut(web, letter):
    status = SimpleNamespace(contract=SimpleNamespace(name="orders"))
    lines, record = [letter * 900] * 200, Record("rule a", "broken", "model.shop.a", letter * 5000)
    message = Message("broken", "Broken.", lines, [status], [record], f"https://a/{'b' * 900}")
    for kind in ("slack", "teams", "pagerduty"):
        sent_to(web, kind, message)
    slack, teams, pager = web.accepted
    assert len(slack["text"]) <= 40_000 and not re.search("&(?!amp;)", slack["text"])
    assert len(json.dumps(teams).encode("utf-16")) <= 28_000
    assert len(json.dumps(pager)) <= 512_000 and len(pager["payload"]["summary"]) <= 1024
    assert all("The rest does not fit here." in json.dumps(body) for body in web.accepted)


@pytest.mark.parametrize(("kind", "limits"), [("slack", {1: 1}), ("teams", {4: 1, 25: 300})])
def test_messages_keep_to_a_services_rate(web, waits, kind, limits):
    sent_to(web, kind, *[Message("broken", "Broken.", [])] * 55)
    times = [0, *itertools.accumulate(waits)]
    assert len(times) == len(web.accepted) == 55
    for most, seconds in limits.items():
        assert (
            min(later - time for time, later in zip(times, times[most:], strict=False)) >= seconds
        )


def test_teams_may_answer_200_and_mean_an_error(shop, web, waits):
    route(shop, "format: teams")
    said = (
        "Webhook message delivery failed with error: Microsoft Teams endpoint returned HTTP error"
    )
    web.answers += [(200, {}, f"{said} 429 with ContextId"), (200, {}, f"{said} 413")]
    assert (errors(shop), waits) == (["the server answered 413"], [1])
    shop.workspace.accord("notify")
    assert len(web.accepted) == 1


def test_pagerduty_is_given_minutes_when_it_throttles(shop, web, waits, monkeypatch):
    route(shop, "format: pagerduty")
    monkeypatch.setenv("ACCORD_PAGERDUTY_KEY", "k" * 32)
    web.answers += [(429, {})] * 3
    shop.workspace.accord("notify")
    assert (waits, len(web.accepted)) == ([60, 60, 60], 1)


@pytest.mark.parametrize(("kind", "copies"), [("slack", 1), ("teams", 1), ("pagerduty", 2)])
def test_what_arrived_unanswered_is_repeated_only_where_that_is_harmless(
    shop, web, monkeypatch, kind, copies
):
    route(shop, f"format: {kind}")
    monkeypatch.setenv("ACCORD_PAGERDUTY_KEY", "k" * 32)
    web.answers.append((None, {}))
    shop.workspace.accord("notify", code=int(copies == 1))
    assert len(web.accepted) == copies


def test_an_archived_channel_is_not_asked_again_in_that_run(shop, web):
    shop.warehouse.run(2, "orders", build="error", n_range="fail")
    web.answers.append((410, {}))
    assert errors(shop) == ["the server answered 410"] * 2 and len(web.headers) == 1
