"""Pulsar's admin API. A subject is a persistent topic."""

from __future__ import annotations

import re
from typing import Any

from accord.contract.registry_settings import RegistrySettings
from accord.diagnostics import Report, problem
from accord.registries.base import RegistrySubject, SchemaRefusedError, SchemaVersion
from accord.registries.http import BUSY, RegistryClient, path

# Each of these types is defined by an Avro record.
_TYPES = ("AVRO", "JSON", "PROTOBUF")
_MODES = {"always_compatible": "none", "always_incompatible": "disabled"}
_INCOMPATIBLE = re.compile(r"(?i)incompatible ?schema|schema compatibility check|SchemaValidation")
_STRATEGY = "schemaCompatibilityStrategy"


class Pulsar(RegistrySubject):
    def __init__(self, name: str, settings: RegistrySettings, report: Report) -> None:
        super().__init__(name, settings, report)
        self._steps = name.removeprefix("persistent://").split("/")
        if len(self._steps) != 3 or not all(self._steps):
            raise problem(None, f"`{name}` is not a topic. Write it as TENANT/NAMESPACE/TOPIC.")
        if settings.format not in ("", "avro"):
            message = "Pulsar defines even its JSON and Protobuf topics by an Avro record."
            raise problem(None, f"{message} Use --as avro.")
        # Pulsar answers 500 for an incompatible schema, so a 500 is not retried.
        self._client = RegistryClient(settings.url, BUSY, {})
        self._schemas = path("admin", "v2", "schemas", *self._steps)
        self._topic = path("admin", "v2", "persistent", *self._steps, _STRATEGY)
        self._type = "AVRO"
        self._properties: dict[str, str] = {}

    def _body(self, new: SchemaVersion) -> dict[str, Any]:
        return {"type": self._type, "schema": new.text, "properties": self._properties}

    def versions(self) -> list[SchemaVersion]:
        answer = self._client.call("GET", f"{self._schemas}/schemas", None, 404)
        if answer.status == 404 and not answer.message.lower().startswith("schema"):
            raise self._client.unexpected(answer)
        with self._client.reading():
            listed = [] if answer.status == 404 else answer.data["getSchemaResponses"]
            listed = sorted(listed, key=lambda found: found["version"])
            self._type = listed[-1]["type"] if listed else self._type
            # The properties are kept, since clients read settings there, such as how to convert
            # times.
            self._properties = dict(listed[-1].get("properties") or {}) if listed else {}
            if self._type not in _TYPES:
                message = f"`{self.name}` has a schema of the type {self._type}"
                raise problem(None, f"{message}, which is no Avro record. Choose another topic.")
            kept = (found for found in listed if found["type"] == self._type)
            return [
                SchemaVersion(int(found["version"]), "avro", str(found["data"])) for found in kept
            ]

    def mode(self) -> str | None:
        """A topic that does not exist yet, or can't have policies, has its namespace's strategy."""
        namespace = path("admin", "v2", "namespaces", *self._steps[:2], _STRATEGY)
        for where in (f"{self._topic}?applied=true", namespace):
            found = self._client.call("GET", where, None, 401, 403, 404, 405).data
            if isinstance(found, str) and found != "UNDEFINED":
                return _MODES.get(found.lower(), found.lower())
        return None

    def refusals(self, new: SchemaVersion, versions: list[SchemaVersion]) -> list[str]:
        if not versions:
            return []
        where = f"{self._schemas}/compatibility"
        answer = self._client.call("POST", where, self._body(new), 409, 422, 500)
        if answer.status == 500 and not _INCOMPATIBLE.search(answer.message):
            raise self._client.unexpected(answer)
        if answer.status >= 400:
            return [answer.message]
        with self._client.reading():
            verdict = answer.data.get("compatibility", answer.data.get("isCompatibility"))
        return [] if verdict is True else ["It gave no reason."]

    def push(self, new: SchemaVersion, first_mode: str | None) -> int:
        if first_mode:
            strategy = "ALWAYS_COMPATIBLE" if first_mode == "none" else first_mode.upper()
            answer = self._client.call("PUT", self._topic, strategy, 401, 403, 404, 405)
            if answer.status >= 400:
                why = f"Pulsar answered {answer.status} ({answer.message})"
                fix = f"Set {strategy} on the topic or its namespace."
                self.report.warn(None, f"The mode of `{self.name}` was not set: {why}. {fix}")
        answer = self._client.call("POST", f"{self._schemas}/schema", self._body(new), 409, 422)
        if answer.status >= 400:
            raise SchemaRefusedError(answer.message)
        with self._client.reading():
            version = answer.data["version"]
            return int(version["version"] if isinstance(version, dict) else version)


SUBJECT = Pulsar
