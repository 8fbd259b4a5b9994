"""Each export in its own tool. A judge takes an export, and gives a test for a sample's rows."""

import contextlib
import importlib.util
import io
import json
import os
import sys
import uuid
import warnings
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from importlib.resources import files

import yaml

os.environ["GX_ANALYTICS_ENABLED"] = "false"
_PARSERS = {
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "timestamptz": datetime.fromisoformat,
    "decimal": Decimal,
    "binary": str.encode,
    "interval": lambda text: timedelta(minutes=int(text[2:-1])),
}


def typed(value, column, leaf=lambda value, column: value):
    """A sample's JSON value as Python's own. One that is not of its type stays as it is."""
    if isinstance(value, list) and column.type.kind == "array":
        item = column.children[0] if column.children else None
        return [typed(inner, item, leaf) if item else inner for inner in value]
    if isinstance(value, dict) and column.children:
        return {c.name: typed(value.get(c.name), c, leaf) for c in column.children}
    with contextlib.suppress(ValueError, TypeError, ArithmeticError):
        value = _PARSERS[column.type.kind](value) if column.type.kind in _PARSERS else value
    return None if value is None else leaf(value, column)


def takes(check, *errors):
    def accepts(rows):
        try:
            for row in rows:
                check(row)
        except errors:
            return False
        return True

    return accepts


def json_schema(text, contract, folder):
    import jsonschema

    schema = json.loads(text)
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    validator = kind(schema, format_checker=kind.FORMAT_CHECKER)
    return takes(validator.validate, jsonschema.ValidationError)


def pydantic_model(text, folder):
    name = f"models_{uuid.uuid4().hex}"
    (folder / f"{name}.py").write_text(text)
    spec = importlib.util.spec_from_file_location(name, folder / f"{name}.py")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        spec.loader.exec_module(module)
    return list(vars(module).values())[-1]


def pydantic(text, contract, folder):
    from pydantic import ValidationError

    model = pydantic_model(text, folder)
    return takes(lambda row: model.model_validate_json(json.dumps(row)), ValidationError)


def _for_avro(value, column):
    if column.type.kind in ("json", "any"):
        return json.dumps(value)
    if isinstance(value, datetime) and column.type.kind == "timestamp":
        return (value - datetime(1970, 1, 1)) // timedelta(microseconds=1)
    if column.epoch_unit == "ms" and isinstance(value, int):
        return datetime.fromtimestamp(value / 1000, timezone.utc)
    return bytes(12) if isinstance(value, timedelta) else value


def _renamed(value, kind):
    """The fields of a record are in the contract's order."""
    kind = next(k for k in kind if k != "null") if isinstance(kind, list) else kind
    if isinstance(value, dict) and "fields" in kind:
        pairs = zip(kind["fields"], value.values(), strict=True)
        return {field["name"]: _renamed(inner, field["type"]) for field, inner in pairs}
    is_array = isinstance(value, list) and "items" in kind
    return [_renamed(item, kind["items"]) for item in value] if is_array else value


def avro_schema(text):
    import avro.schema

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unknown (local-timestamp|duration)")
        return avro.schema.parse(text)


def avro(text, contract, folder):
    import fastavro
    from avro.errors import AvroException
    from avro.io import BinaryEncoder, DatumWriter

    fastavro.parse_schema(json.loads(text))
    writer = DatumWriter(avro_schema(text))

    def write(row):
        values = {c.name: typed(row.get(c.name), c, _for_avro) for c in contract.columns}
        writer.write(_renamed(values, json.loads(text)), BinaryEncoder(io.BytesIO()))

    return takes(write, AvroException, AttributeError)


def protobuf_class(text, folder):
    from google.protobuf import descriptor_pb2, message_factory
    from grpc_tools import protoc

    (folder / "export.proto").write_text(text)
    includes = [f"-I{folder}", f"-I{files('grpc_tools') / '_proto'}"]
    output = [f"--descriptor_set_out={folder}/export.bin", "--include_imports"]
    assert protoc.main(["protoc", *includes, *output, "export.proto"]) == 0, text
    found = descriptor_pb2.FileDescriptorSet.FromString((folder / "export.bin").read_bytes())
    own = found.file[-1]
    return message_factory.GetMessages(found.file)[f"{own.package}.{own.message_type[0].name}"]


def protobuf(text, contract, folder):
    from google.protobuf import json_format

    message = protobuf_class(text, folder)
    head = text.partition("\n\nsyntax")[0].split("\n")[1:]
    notes = yaml.safe_load("\n".join(line[3:] for line in head))["accord"].get("columns", {})

    def spelled(value, column, field, label):
        if isinstance(value, list) and column.type.kind == "array":
            item = column.children[0] if column.children else column
            # Protobuf has no NULL item, so a producer leaves out one that the contract allows.
            is_needed = any(r.check == "not_null" and r.columns == (item,) for r in contract.rules)
            kept = (v for v in value if v is not None or is_needed)
            return [v and spelled(v, item, field, f"{label}[]") for v in kept]
        if isinstance(value, dict) and column.children:
            return record(value, column.children, field.message_type, f"{label}.")
        if field.enum_type:
            symbols = {own: symbol for symbol, own in notes[label].get("symbols", {}).items()}
            return symbols.get(value, str(value))
        value = typed(value, column) if field.message_type and isinstance(value, str) else value
        if isinstance(value, datetime):
            return f"{value:%Y-%m-%dT%H:%M:%S}Z"
        return f"{value.total_seconds()}s" if isinstance(value, timedelta) else value

    def record(row, columns, descriptor, parent):
        fields = zip(columns, descriptor.fields, strict=True)
        return {
            field.name: spelled(row[c.name], c, field, parent + field.name)
            for c, field in fields
            if row.get(c.name) is not None
        }

    def parse(row):
        json_format.ParseDict(record(row, contract.columns, message.DESCRIPTOR, ""), message())

    return takes(parse, json_format.ParseError)


def great_expectations(text, contract, folder):
    import great_expectations as gx
    import pandas

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    suite = gx.ExpectationSuite(**json.loads(text))
    assert len(suite.expectations) == len(json.loads(text)["expectations"])
    asset = context.data_sources.add_pandas("frames").add_dataframe_asset("rows")
    whole = asset.add_batch_definition_whole_dataframe("all")

    def accepts(rows):
        frame = pandas.DataFrame(
            {c.name: [typed(row.get(c.name), c) for row in rows] for c in contract.columns}
        )
        warnings.filterwarnings("ignore", "This pattern is interpreted as a regular expression")
        results = whole.get_batch({"dataframe": frame}).validate(suite).results
        assert not [r for r in results if "raised_exception': True" in str(r.exception_info)]
        return all(result.success for result in results)

    return accepts


def sql(text, contract, folder):
    import duckdb

    def accepts(rows):
        with duckdb.connect() as database:
            database.execute(text)
            ((table,),) = database.execute("show tables").fetchall()
            insert = f'insert into "{table}" values ({", ".join("?" * len(contract.columns))})'

            def store(row):
                values = [(typed(row.get(c.name), c), c.type.kind) for c in contract.columns]
                database.execute(
                    insert,
                    [json.dumps(v) if k == "json" and v is not None else v for v, k in values],
                )

            return takes(store, duckdb.ConstraintException, duckdb.ConversionException)(rows)

    return accepts


JUDGES = {
    "avro": avro,
    "json-schema": json_schema,
    "protobuf": protobuf,
    "pydantic": pydantic,
    "great-expectations": great_expectations,
    "sql": sql,
}
SUFFIXES = {"avro": "avsc", "protobuf": "proto", "pydantic": "py", "sql": "sql"}
