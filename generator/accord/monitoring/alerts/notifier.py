"""Decides which destination hears what, and remembers what was delivered."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import timedelta

from accord.dbt.project.notifications import AIRFLOW, OTLP, Notifications
from accord.monitoring.alerts import messages
from accord.monitoring.alerts.concerns import Concern, Topic, breach_event, concerns, subject_of
from accord.monitoring.alerts.dag_runs import DagRuns
from accord.monitoring.alerts.delivery import Courier
from accord.monitoring.alerts.endings import RECOVERED, Ending, ending_of
from accord.monitoring.alerts.errors import DeliveryError
from accord.monitoring.alerts.incidents import incident_key
from accord.monitoring.alerts.messages import CALM, Message, Record
from accord.monitoring.alerts.routes import NOWHERE, Destination, audience, by_name
from accord.monitoring.alerts.turn import Turn
from accord.monitoring.catalog.addresses import contract_address
from accord.monitoring.history import History, Told, stored
from accord.monitoring.rules import Reason
from accord.monitoring.status import ContractStatus

UNDELIVERED = "undelivered"
_UNSEEN = "never-run"
_LONGEST_ABOUT = 500
_MOST_AT_ONCE = 32


@dataclass
class Post:
    message: Message
    destination: Destination
    error: str | None = None

    def data(self) -> dict[str, str | None]:
        about = {"event": self.message.kind, "to": self.destination.name}
        return {**about, "text": self.message.text, "error": self.error}


class Notifier:
    def __init__(
        self,
        statuses: Sequence[ContractStatus],
        history: History,
        settings: Notifications,
        grace: timedelta | None,
    ) -> None:
        self.grace = grace
        self.statuses = {status.node_id: status for status in statuses}
        self.history = history
        self.settings = settings
        self.audiences = {s.node_id: audience(s.contract, settings) for s in statuses}
        self.told = dict(history.alerts)
        self._to_record = list(self._split_old_alerts())
        # The history can't say how long a contract without any result has waited for one.
        self._first_seen = {}
        for node_id in (status.node_id for status in statuses if not status.checked_at):
            if seen := self.told.get((subject := f"{_UNSEEN} {node_id}", _UNSEEN)):
                self._first_seen[node_id] = seen.sent_at
            else:
                self._to_record.append((Record(subject, CALM, node_id), _UNSEEN))

    def _split_old_alerts(self) -> Iterator[tuple[Record, str]]:
        """Turns format 1's one alert for a contract into one for each rule that it covered."""
        by_subject = {
            f"{s.contract.name} v{s.contract.major or 0}": s for s in self.statuses.values()
        }
        for (subject, name), told in self.history.alerts.items():
            status = by_subject.get(subject)
            if status is None or told.state == CALM:
                continue
            for rule in status.rules:
                verdict = rule.verdict_when(told.written_at) if rule.name else rule.verdict
                own, event = (
                    subject_of(Topic.RULE, status.node_id, rule.id),
                    breach_event(rule, verdict),
                )
                if (
                    verdict in ("fail", "warn")
                    and event != "warning"
                    and (own, name) not in self.told
                ):
                    self.told[own, name] = told._replace(
                        state=event, node_id=status.node_id, sent_at=self.history.now
                    )
                    yield Record(own, event, status.node_id), name
            yield Record(subject, CALM), name

    def due(self) -> list[Post]:
        pairs = concerns(list(self.statuses.values()), self.audiences, self._first_seen, self.grace)
        # Several routes may lead to one place. Only the first that wants a concern sends it.
        wanted: dict[tuple[str, Destination, str], tuple[Concern, Destination]] = {}
        for concern, destination in pairs:
            if destination.wants(concern.event):
                unset = "" if destination.address else destination.name
                wanted.setdefault((concern.subject, destination, unset), (concern, destination))
        standing = {(concern.subject, to.name) for concern, to in wanted.values()}
        posts = [*self._alerts(wanted.values()), *self._endings(standing), *self._sunsets()]
        linked = [replace(post, message=self._linked(post.message)) for post in posts]
        return linked + self._dag_runs()

    def _routed(self, kind: str) -> Iterator[tuple[ContractStatus, Destination]]:
        for node_id, its_own in self.audiences.items():
            yield from ((self.statuses[node_id], d) for d in its_own.narrow if d.kind == kind)

    def _dag_runs(self) -> list[Post]:
        to_one_dag: dict[tuple[ContractStatus, Destination, str], list[Destination]] = {}
        for status, destination in self._routed(AIRFLOW):
            to_one_dag.setdefault((status, destination, destination.name), []).append(destination)
        posts = []
        for (status, destination, name), routes in to_one_dag.items():
            runs = DagRuns(status, routes, self.history, self.settings.after)
            self._to_record += [(record, name) for record in runs.silent_records()]
            posts += [Post(message, destination) for message in runs.due()]
        return posts

    def metrics(self) -> list[Post]:
        covered: dict[tuple[Destination, Hashable], dict[ContractStatus, None]] = defaultdict(dict)
        for status, to in self._routed(OTLP):
            covered[to, (to.name, to.route.rules, str(to.route.headers_env))][status] = None
        return [Post(messages.metrics(list(theirs)), to) for (to, _), theirs in covered.items()]

    def _alerts(self, wanted: Iterable[tuple[Concern, Destination]]) -> Iterator[Post]:
        together: dict[tuple[Destination, str, Hashable, bool], list[Concern]] = defaultdict(list)
        for concern, destination in wanted:
            told = self.told.get((concern.subject, destination.name))
            is_known = told is not None and told.state == concern.event
            is_early = 0 < concern.in_a_row < (destination.route.after or self.settings.after)
            # The owner of what broke first is paged, and that is enough.
            is_anothers = destination.is_pager and concern.cause is not None
            if concern.is_muted or is_early or is_anothers:
                continue
            if not is_known or (told and self._needs_reminder(destination, told)):
                about = _group(destination, concern.topic, concern.subject, concern.node_id)
                together[destination, destination.name, about, is_known].append(concern)
        for (destination, _, _, is_reminder), theirs in together.items():
            yield Post(messages.alert(theirs, is_reminder), destination)

    def _needs_reminder(self, destination: Destination, told: Told) -> bool:
        every = destination.route.remind_every
        waited = (self.history.now - told.sent_at).total_seconds()
        return every is not None and waited >= every.seconds

    def _endings(self, standing: set[tuple[str, str]]) -> Iterator[Post]:
        together: dict[tuple[str, Hashable, str], list[tuple[Record, Ending]]] = defaultdict(list)
        unmended = {
            (name, told.node_id)
            for (subject, name), told in self.told.items()
            if (subject, name) in standing and subject.startswith(Topic.RULE.value)
        }
        routed = {d.name: d for audience in self.audiences.values() for d in audience.everyone}
        routed = {d.name: d for a in self.audiences.values() for d in a.narrow} | routed
        project = {node_id.split(".")[1] for node_id in self.history.relations}
        for (subject, name), told in sorted(self.told.items()):
            # Other projects may share the table.
            if told.state == CALM or not told.node_id or told.node_id.split(".")[1] not in project:
                continue
            destination = routed.get(name) or by_name(name, self.settings)
            if (subject, name) in standing or destination is None or destination.dag:
                continue
            routed[name], topic = destination, Topic(subject.partition(" ")[0])
            ending = ending_of(subject, told, self.statuses, self.history)
            if topic is Topic.RULE and not (ending and ending.event == RECOVERED):
                unmended.add((name, told.node_id))
            if ending is None:
                continue
            if told.state == UNDELIVERED:
                missed = f"Its alert could not be delivered, and said: {told.about}"
                line = f"{ending.line.rstrip('.')}. {missed}"
                ending = ending._replace(line=line)
            about = _group(destination, topic, subject, told.node_id)
            together[name, about, ending.event].append(
                (Record(subject, CALM, told.node_id), ending)
            )
        for (name, _, _), endings in together.items():
            nodes = dict.fromkeys(record.node_id for record, _ in endings)
            statuses = [self.statuses[node] for node in nodes if node in self.statuses]
            is_whole = not any(
                s.is_broken or set(s.doubts) - {Reason.INTERRUPTED} or (name, s.node_id) in unmended
                for s in statuses
            )
            yield Post(messages.all_clear(endings, statuses, is_whole), routed[name])

    def _sunsets(self) -> Iterator[Post]:
        for message in messages.sunset_messages(
            list(self.statuses.values()), self.history.now.date()
        ):
            (record,) = message.records
            for destination in self._readers(message.statuses[0]):
                told = self.told.get((record.subject, destination.name))
                if told is None or told.state != record.state:
                    yield Post(message, destination)

    def digests(self) -> list[Post]:
        covered = defaultdict(list)
        for status in self.statuses.values():
            for destination in self._readers(status):
                covered[destination, destination.name].append(status)
        return [
            Post(self._linked(messages.digest(theirs)), destination)
            for (destination, _), theirs in covered.items()
        ]

    def _readers(self, status: ContractStatus) -> list[Destination]:
        listeners = self.audiences[status.node_id].listeners
        return [destination for destination in listeners if destination.is_read_by_people]

    def _linked(self, message: Message) -> Message:
        if self.settings.catalog_url is None:
            return message
        is_one = len(message.statuses) == 1
        page = contract_address(message.statuses[0].contract) if is_one else "index.html"
        return replace(message, link=f"{self.settings.catalog_url}/{page}")

    @property
    def has_news(self) -> bool:
        """Whether there is something to record, even if nothing is to be sent."""
        return bool(self._to_record)

    def deliver(self, posts: Sequence[Post], turn: Turn) -> None:
        try:
            self.send(posts)
        finally:
            turn.rows += [self._row(record, name) for record, name in self._to_record]

    def send(self, posts: Sequence[Post]) -> None:
        """Each destination has a thread, so that a slow one holds up no other."""
        queues = defaultdict(list)
        for post in posts:
            queues[post.destination].append(post)
        with ThreadPoolExecutor(_MOST_AT_ONCE) as threads:
            list(threads.map(self._send_in_order, queues.values()))

    def _send_in_order(self, posts: Sequence[Post]) -> None:
        courier = Courier(self.history)
        for post in posts:
            name, records = post.destination.name, post.message.records
            try:
                courier.send(post.message, post.destination)
            except DeliveryError as error:
                post.error = str(error)
                # The next run sends the alert again. If the problem ends first, the all-clear
                # quotes the alert that was lost.
                is_alert = not (
                    post.message.closes or post.message.dag_run or post.destination is NOWHERE
                )
                news = (
                    r for r in records if is_alert and r.node_id and self._is_calm(r.subject, name)
                )
                records = [record._replace(state=UNDELIVERED) for record in news]
            self._to_record += [(record, name) for record in records]

    def _is_calm(self, subject: str, name: str) -> bool:
        return (subject, name) not in self.told or self.told[subject, name].state == CALM

    def _row(self, record: Record, name: str) -> dict[str, str | None]:
        return record._asdict() | {
            "about": record.about[:_LONGEST_ABOUT],
            "destination": name,
            "incident_key": incident_key(record, name, self.history),
            "relation_name": self.history.relations.get(record.node_id or ""),
            "sent_at": stored(self.history.now),
        }


def _group(destination: Destination, topic: Topic, subject: str, node_id: str) -> Hashable:
    """Concerns with the same value share a message. A pager has one incident for each."""
    if destination.is_pager:
        return subject
    # When a scheduler stops or a job is killed, that is true of every contract at once.
    is_shared = topic in (Topic.OVERDUE, Topic.INTERRUPTED) and destination.is_read_by_people
    return topic if is_shared else (topic, node_id)
