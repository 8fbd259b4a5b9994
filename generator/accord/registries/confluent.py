"""Confluent's API, which Karapace, Redpanda and Apicurio serve too."""

from __future__ import annotations

import os
from typing import Any

from accord.contract.registry_settings import RegistrySettings
from accord.diagnostics import Report
from accord.registries.base import RegistrySubject, SchemaRefusedError, SchemaVersion
from accord.registries.http import BUSY, Answer, RegistryClient, path

_TYPES = {"avro": "AVRO", "json-schema": "JSON", "protobuf": "PROTOBUF"}
_FORMATS = {theirs: ours for ours, theirs in _TYPES.items()}
_CLOUD_HEADERS = {
    "target-sr-cluster": "ACCORD_REGISTRY_CLUSTER",
    "Confluent-Identity-Pool-Id": "ACCORD_REGISTRY_POOL",
}
_NO_SUBJECT, _NO_SCHEMA, _NO_OWN_MODE = 40401, 40403, 40408
_MOST_REFERENCES = 1000


def _body(new: SchemaVersion) -> dict[str, str]:
    return {"schemaType": _TYPES[new.format], "schema": new.text}


class Confluent(RegistrySubject):
    def __init__(self, name: str, settings: RegistrySettings, report: Report) -> None:
        super().__init__(name, settings, report)
        headers = {h: os.environ[v].strip() for h, v in _CLOUD_HEADERS.items() if os.environ.get(v)}
        self._client = RegistryClient(settings.url, (*BUSY, 500), headers)
        self._referenced: dict[str, Any] = {}

    def _found(self, answer: Answer, *absences: int) -> Any:
        """An answer's data, or None for one of the `absences`.

        A 404 without such a code means a wrong URL, and not a new subject.
        """
        if answer.status != 404:
            return answer.data
        if not isinstance(answer.data, dict) or answer.data.get("error_code") not in absences:
            raise self._client.unexpected(answer)
        return None

    def versions(self) -> list[SchemaVersion]:
        where = path("subjects", self.name, "versions")
        numbers: set[int] = set()
        with self._client.reading():
            # A server may cap the list, or may not know `offset`.
            while True:
                answer = self._client.call("GET", f"{where}?offset={len(numbers)}", None, 404)
                page = (
                    self._found(answer, _NO_SUBJECT) if answer.status == 404 else list(answer.data)
                )
                if numbers >= set(page or ()):
                    return [self._version(where + path(number)) for number in sorted(numbers)]
                numbers.update(map(int, page))

    def _version(self, where: str) -> SchemaVersion:
        found = self._client.call("GET", where).data
        texts: dict[str, str] = {}
        pending = [(self.name, reference) for reference in found.get("references") or ()]
        while pending:
            parent, reference = pending.pop()
            if reference["name"] in texts:
                continue
            if len(texts) == _MOST_REFERENCES:
                raise self._client.failure(f"gives a schema over {_MOST_REFERENCES} references")
            subject = _in_context(reference["subject"], parent)
            needed = self._reference(subject, reference["version"])
            texts[reference["name"]] = str(needed["schema"])
            pending += [(subject, inner) for inner in needed.get("references") or ()]
        kind = _FORMATS[found.get("schemaType") or "AVRO"]
        return SchemaVersion(int(found["version"]), kind, str(found["schema"]), texts)

    def _reference(self, subject: str, version: int) -> Any:
        where = path("subjects", subject, "versions", "latest" if version == -1 else version)
        if where not in self._referenced:
            self._referenced[where] = self._client.call("GET", f"{where}?deleted=true").data
        return self._referenced[where]

    def mode(self) -> str | None:
        own = f"{path('config', self.name)}?defaultToGlobal=true"
        answer = self._client.call("GET", own, None, 403, 404)
        if answer.status == 404 and self._found(answer, _NO_SUBJECT, _NO_OWN_MODE) is None:
            answer = self._client.call("GET", "/config", None, 403)
        with self._client.reading():
            return None if answer.status == 403 else str(answer.data["compatibilityLevel"]).lower()

    def preset_mode(self) -> str | None:
        answer = self._client.call("GET", path("config", self.name), None, 403, 404)
        with self._client.reading():
            return str(answer.data["compatibilityLevel"]).lower() if answer.status == 200 else None

    def number_of(self, new: SchemaVersion) -> int | None:
        answer = self._client.call("POST", path("subjects", self.name), _body(new), 404, 422)
        found = None if answer.status == 422 else self._found(answer, _NO_SUBJECT, _NO_SCHEMA)
        with self._client.reading():
            return int(found["version"]) if found else None

    def refusals(self, new: SchemaVersion, versions: list[SchemaVersion]) -> list[str]:
        where = path("compatibility", "subjects", self.name, "versions")
        answer = self._client.call("POST", f"{where}?verbose=true", _body(new), 404, 405, 422)
        if answer.status in (404, 405):
            # Karapace and Redpanda have only this path. Under a transitive mode they test every
            # version there, which Confluent does not, so it can't be the first choice.
            expected = [422] if versions else [404, 422]
            answer = self._client.call(
                "POST", f"{where}/latest?verbose=true", _body(new), *expected
            )
        if answer.status in (404, 422):
            return [answer.message] if answer.status == 422 else []
        with self._client.reading():
            # The last messages repeat the old schema and the settings.
            said = [m for m in answer.data.get("messages") or () if not m.startswith(_ECHOES)]
            reasons = list(map(self._client.redacted, said)) or ["It gave no reason."]
            return [] if answer.data["is_compatible"] is True else reasons

    def push(self, new: SchemaVersion, first_mode: str | None) -> int:
        if first_mode:
            self._client.call(
                "PUT", path("config", self.name), {"compatibility": first_mode.upper()}
            )
        where = path("subjects", self.name, "versions")
        if (answer := self._client.call("POST", where, _body(new), 409, 422)).status >= 400:
            raise SchemaRefusedError(answer.message)
        with self._client.reading():
            # Only recent servers give the version with the id.
            return int(answer.data.get("version") or self.number_of(new) or "")


_ECHOES = ("{oldSchema", "{validateFields", "{compatibility")


def _in_context(subject: str, parent: str) -> str:
    """A reference stays in its parent's context, such as `:.sales:`, unless it names one."""
    is_inherited = parent.startswith(":.") and not subject.startswith(":.")
    return f":{parent.split(':')[1]}:{subject}" if is_inherited else subject


SUBJECT = Confluent
