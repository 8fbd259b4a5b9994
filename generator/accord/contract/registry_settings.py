"""The settings under `registry` in accord.yml, which flags can give too."""

from __future__ import annotations

from dataclasses import dataclass

from accord.contract.model import Contract
from accord.contract.values import NAME, Keys, list_of, one_of

DEFAULT_SUBJECTS = {
    "confluent": "{name}-value",
    "glue": "{name}",
    "pulsar": "public/default/{name}",
}
FORMATS = ("avro", "json-schema", "protobuf")


@dataclass(frozen=True)
class RegistrySettings:
    kind: str = ""
    url: str = ""
    subject: str = ""
    format: str = ""
    registry: str = "default-registry"
    contracts: tuple[str, ...] = ()

    def subject_for(self, contract: Contract | str) -> str:
        name, major = (
            (contract, 1) if isinstance(contract, str) else (contract.name, contract.major)
        )
        pattern = self.subject or DEFAULT_SUBJECTS[self.kind]
        return pattern.replace("{major}", str(1 if major is None else major)).replace(
            "{name}", name
        )


REGISTRY = Keys(
    "`registry`",
    {
        "kind": one_of("a kind of registry", list(DEFAULT_SUBJECTS)),
        **dict.fromkeys(("url", "subject", "registry"), NAME),
        "as": one_of("a format that registries take", FORMATS),
        "contracts": list_of(NAME),
    },
).value(lambda fields: RegistrySettings(format=fields.values.pop("as", ""), **fields.values))
