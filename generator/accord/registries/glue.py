"""AWS Glue's schema registry, through boto3."""

from __future__ import annotations

import os
import re
import time
from typing import Any

from accord.contract.registry_settings import RegistrySettings
from accord.diagnostics import Report, problem
from accord.extras import needed
from accord.formats.registry import conflicts_in_mode, formats
from accord.registries.base import RegistrySubject, SchemaRefusedError, SchemaVersion
from accord.registries.http import RETRIES, TIMEOUT

_TYPES = {"avro": "AVRO", "json-schema": "JSON", "protobuf": "PROTOBUF"}
_FORMATS = {theirs: ours for ours, theirs in _TYPES.items()}
_CREDENTIALS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_ABOUT_CREDENTIALS = re.compile("AccessDenied|UnrecognizedClient|Signature|Token|AuthFailure")
_MISSING, _CONTENDED = "EntityNotFoundException", "ConcurrentModificationException"
_FIXES = {
    _MISSING: "Check --subject and --registry",
    "InvalidInputException": "Check --subject and --registry",
    "ResourceNumberLimitExceededException": "Delete old versions, or ask AWS for a higher quota",
}
_LONGEST_DEFINITION = 170_000
_MOST_SECONDS_PENDING = 120


def _connected(url: str) -> Any:
    """A Glue client. It is given the keys, so that boto3 reads no file and no metadata service."""
    boto3, config = needed("boto3", "glue"), needed("botocore.config", "glue")
    keys = {name.lower(): os.environ.get(name, "").strip() or None for name in _CREDENTIALS}
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    if not (region and keys["aws_access_key_id"] and keys["aws_secret_access_key"]):
        raise problem(None, f"Glue needs AWS_REGION, {' and '.join(_CREDENTIALS[:2])}. Set them.")
    patience = config.Config(
        connect_timeout=TIMEOUT,
        read_timeout=TIMEOUT,
        retries={"mode": "standard", "max_attempts": RETRIES},
        defaults_mode="legacy",
    )
    try:
        session = boto3.Session(region_name=region, **keys)
        client = session.client("glue", endpoint_url=url or None, config=patience)
    except (ValueError, needed("botocore.exceptions", "glue").BotoCoreError) as error:
        raise problem(None, f"boto3 can't reach Glue: {error}. Mend that.") from None
    client.meta.events.register("needs-retry.glue", _wait_for_other_writer)
    return client


def _wait_for_other_writer(response: Any, attempts: int, **_: Any) -> int | None:
    """The seconds until the next attempt. boto3 does not retry this error by itself."""
    code = response[1].get("Error", {}).get("Code") if response else None
    return 2 ** (attempts - 1) if code == _CONTENDED and attempts <= RETRIES else None


class Glue(RegistrySubject):
    def __init__(self, name: str, settings: RegistrySettings, report: Report) -> None:
        super().__init__(name, settings, report)
        for given in (name, settings.registry):
            if not re.fullmatch(r"[\w$#.-]{1,255}", given, re.ASCII):
                fix = "Use up to 255 letters, digits and - _ $ # . in --subject and --registry."
                raise problem(None, f"`{given}` can't be a name in Glue. {fix}")
        self._client = _connected(settings.url)
        self._id = {"RegistryName": settings.registry, "SchemaName": name}
        # Glue makes its default registry when a schema names none.
        is_default = settings.registry == RegistrySettings.registry
        self._registry = {} if is_default else {"RegistryId": {"RegistryName": settings.registry}}
        self._about: dict[str, Any] | None = None

    def _call(self, operation: str, *expected: str, **arguments: Any) -> Any:
        """Calls an operation of Glue's. Returns None for an error among `expected`."""
        errors = needed("botocore.exceptions", "glue")
        try:
            answer = getattr(self._client, operation)(**arguments)
        except errors.ClientError as error:
            code, said = (str(error.response["Error"].get(key, "")) for key in ("Code", "Message"))
        except (errors.BotoCoreError, AttributeError, ValueError) as error:
            message = f"Glue could not be reached ({type(error).__name__})."
            raise problem(None, f"{message} Check the region, the URL and the keys.") from None
        else:
            if not any(key.endswith(("Arn", "Id")) for key in answer):
                raise problem(None, "What answered is not Glue. Check the URL.")
            return answer
        if code in expected:
            return None
        if _ABOUT_CREDENTIALS.search(code) and code != "AccessDeniedException":
            # A signature's error quotes the request, with its token.
            said = "the keys were not accepted"
        for secret in filter(None, map(os.environ.get, _CREDENTIALS)):
            said = said.replace(secret, "***")
        if code == "InvalidInputException" and "SchemaDefinition" in arguments:
            raise SchemaRefusedError(said)
        fix = (
            "Check the AWS keys and their rights"
            if _ABOUT_CREDENTIALS.search(code)
            else _FIXES.get(code, "Try again")
        )
        raise problem(None, f"Glue answered {code} ({said[:500]}). {fix}.")

    def versions(self) -> list[SchemaVersion]:
        self._about = self._call("get_schema", _MISSING, SchemaId=self._id)
        if not self._about:
            if self._registry and not self._call("get_registry", _MISSING, **self._registry):
                raise problem(None, f"Glue has no registry `{self.settings.registry}`. Create it.")
            return []
        asked = range(1, self._about.get("LatestSchemaVersion", 0) + 1)
        numbers = ({"VersionNumber": number} for number in asked)
        found = (
            self._call(
                "get_schema_version", _MISSING, SchemaId=self._id, SchemaVersionNumber=number
            )
            for number in numbers
        )
        # A version that was refused keeps its number.
        return [
            SchemaVersion(
                each["VersionNumber"], _FORMATS[each["DataFormat"]], each["SchemaDefinition"]
            )
            for each in found
            if each and each["Status"] == "AVAILABLE"
        ]

    def mode(self) -> str | None:
        stated = (self._about or {}).get("Compatibility")
        return stated.lower().replace("_all", "_transitive") if stated else None

    def refusals(self, new: SchemaVersion, versions: list[SchemaVersion]) -> list[str]:
        """Glue can't test a schema without registering it, so Accord judges."""
        if len(new.text) > _LONGEST_DEFINITION:
            return [f"Glue takes a schema of at most {_LONGEST_DEFINITION:,} characters."]
        if not versions:
            return []
        direction, _, reach = (self.mode() or "none").partition("_")
        if direction == "disabled":
            return ["Its mode is DISABLED, which allows no second version."]
        if versions[-1].format != new.format:
            return [f"The subject holds {versions[-1].format}, and Glue can't change that."]
        first = (self._about or {}).get("SchemaCheckpoint", 1)
        refusals = []
        for old in [v for v in versions if v.number >= first] if reach else versions[-1:]:
            with old.saved(self.name) as file:
                conflicts = conflicts_in_mode(formats()[new.format], file, new.text, direction)
            refusals += [f"Against version {old.number}: {conflict}" for conflict in conflicts]
        return refusals

    def push(self, new: SchemaVersion, first_mode: str | None) -> int:
        made = None
        if not self._about:
            made = self._call(
                "create_schema",
                "AlreadyExistsException",
                SchemaName=self.name,
                DataFormat=_TYPES[new.format],
                Compatibility=(first_mode or "backward").upper(),
                SchemaDefinition=new.text,
                **self._registry,
            )
        made = made or self._call(
            "register_schema_version", SchemaId=self._id, SchemaDefinition=new.text
        )
        for _ in range(_MOST_SECONDS_PENDING):
            found = self._call("get_schema_version", SchemaVersionId=made["SchemaVersionId"])
            if found["Status"] == "AVAILABLE":
                return int(found["VersionNumber"])
            if found["Status"] != "PENDING":
                number, status = found["VersionNumber"], found["Status"]
                raise SchemaRefusedError(
                    f"Glue judged it as version {number}, with the status {status}."
                )
            time.sleep(1)
        message = f"Glue has not judged `{self.name}` after {_MOST_SECONDS_PENDING} seconds."
        raise problem(None, f"{message} Push again to learn its verdict.")


SUBJECT = Glue
