"""A history in memory, for tests of what is made from it. The integration tests use real ones."""

import json
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from itertools import pairwise

from accord.monitoring.history import History

START = datetime(2030, 1, 1, 8, tzinfo=timezone.utc)
_OUTCOMES = {"pass": 2, "warn": 3, "error": 4, "fail": 6, "skipped": 0}


def day(number):
    return START + timedelta(days=number - 1)


class Warehouse:
    def __init__(self, monkeypatch):
        self.now = START
        self.server = {"type": "postgres", "host": "db.example.com", "port": "5432"}
        self.target = "dev"
        self.results = defaultdict(list)
        self.stored = defaultdict(list)
        monkeypatch.setattr("accord.dbt.project.process.Dbt.operation", self._operation)
        for module in ("monitored", "mute", "notify", "unmute"):
            monkeypatch.setattr(f"accord.cli.{module}.read_history", lambda *_: self._history())

    def run(self, number, model, measured=0, limits="a limit", **statuses):
        """A run on that day. `statuses` is by the end of each test's name. None leaves it out."""
        self.now = day(number) + timedelta(hours=1)
        for name, status in ({"build": "pass"} | statuses).items():
            if status is None:
                continue
            rule = name if name == "build" else f"accord_{model.replace('.', '_')}__{name}"
            shared = {"checked_at": str(day(number)), "written_at": str(day(number))}
            if name in ("sla_volume", "sla_completeness"):
                end = day(number).replace(hour=0, minute=0)
                shared |= {"period_start": str(end - timedelta(days=1)), "period_end": str(end)}
            self.results[f"model.shop.{model}", rule].append(
                shared | {"status": status, "limits": limits, "measured": str(measured)}
            )

    def amend(self, model, rule, **fields):
        """Sets fields of a rule's last result, such as its `message`, or its `band` as "5 9"."""
        self.results[f"model.shop.{model}", f"accord_{model}__{rule}"][-1] |= fields

    def start(self, number, model):
        """A build that begins on that day, and never ends."""
        self.now, node = day(number), f"model.shop.{model}"
        times = dict.fromkeys(("checked_at", "written_at"), str(self.now))
        about = {"node_id": node, "relation_name": f"main.{model}", "reason": "build-started"}
        self.stored["unended"].append(times | about)

    def _operation(self, macro, arguments):
        if macro == "accord.claim_alerts":
            turn = {"has_turn": True, "last_recorded": None, "release": None}
            return [f"accord answer: {json.dumps(turn)}"]
        kind, rows = arguments["table"].removeprefix("accord_"), arguments["rows"]
        self.stored[kind] += [row | {"written_at": str(self.now)} for row in rows if row]
        return []

    def _history(self):
        nodes = {node for node, _ in self.results} | {"model.shop.revenue"}
        relations = {node: f"main.{node.rpartition('.')[2]}" for node in nodes}
        datasets = {node: f"shop.{name}" for node, name in relations.items()}
        history = History(self.now, relations, datasets, self.server, self.target)
        outcomes = defaultdict(dict)
        for (node, rule), results in self.results.items():
            key = {"node_id": node, "relation_name": relations[node], "rule_id": rule}
            for kind, row in _summaries(results):
                history.add(kind, key | {"fingerprint": None, "earlier_fingerprint": None} | row)
            for result in results:
                outcome = _OUTCOMES[result["status"]]
                outcome = {2: 1, 4: 5, 0: 5}.get(outcome, outcome) if rule == "build" else outcome
                seconds = _seconds(result)
                worst, number, builds = outcomes[node].get(seconds, (0, 0, 0))
                outcomes[node][seconds] = (
                    max(worst, outcome),
                    number + 1,
                    builds + (rule == "build"),
                )
        for node, runs in outcomes.items():
            packed = ";".join(" ".join(map(str, (seconds, *run))) for seconds, run in runs.items())
            history.add(
                "runs", {"node_id": node, "relation_name": relations[node], "packed": packed}
            )
        for kind in ("alerts", "unended"):
            for row in self.stored[kind]:
                history.add(kind, row)
        for row in {(row["node_id"], row["rule_id"]): row for row in self.stored["mutes"]}.values():
            history.add("mutes", row)
        return history


def _seconds(result):
    return int(datetime.fromisoformat(result["checked_at"]).timestamp())


def _summaries(results):
    verdicts = [result for result in results if result["status"] in ("pass", "warn", "fail")]
    for result in {id(result): result for result in (*verdicts[-1:], results[-1])}.values():
        breached = str(int(result["status"] in ("warn", "fail")))
        counts = dict.fromkeys(("is_breached", "failures", "recent_breaches"), breached)
        yield (
            "rules",
            {"message": "a fact", "first_checked": results[0]["checked_at"]} | result | counts,
        )
    first = {"status": "pass", "checked_at": None, "limits": None}
    for place, (earlier, result) in enumerate(pairwise([first, *verdicts])):
        if result["status"] != earlier["status"]:
            before = {f"earlier_{key}": earlier[key] for key in first}
            yield "turns", result | before | {"verdicts_since": str(len(verdicts) - place)}
    for start, last in {v["period_start"]: v for v in verdicts if "period_start" in v}.items():
        times = {v["status"]: v["written_at"] for v in verdicts if v["period_start"] == start}
        if last["status"] != "pass":
            found = {"passed_at": times.get("pass"), "failed_at": times.get("fail")}
            yield "missed", last | found | {"breached_at": last["written_at"]}
    points = (
        f"{_seconds(result)} {len(verdicts) - place} {result['status']} {result['measured']} "
        + result.get("band", "5 -")
        for place, result in enumerate(verdicts)
    )
    if verdicts:
        yield "points", {"packed": ";".join(points)}
