"""Each case is a contract's column, a producer's field, and what `accord check` says of them."""

import pytest

KEEPS = "keeps"

BAR_NAN = (
    "PostgreSQL allows NaN in such a column, and sorts it above every number. Add a check with an "
    "upper bound or, on PostgreSQL, a check that x <> 'NaN'."
)
# fmt: off
FIELDS = [
    # Types
    ("type: string", "str", KEEPS),
    ("type: string", "int", "x could be a whole number, such as 1, but must be text."),
    ("type: bigint", "str", "x could be text, such as 'abc', but must be a whole number of 64 bits."),
    ("type: bigint", "float", "x could be 0.5, but must be a whole number of 64 bits."),
    ("type: bigint", "bool", "x could be False or True, but must be a whole number of 64 bits."),
    ("type: bigint", "int | str", "x could be text, such as 'abc', but must be a whole number of 64 bits."),
    ("type: integer", "int", "? x could be 2147483648, but must be a whole number of 32 bits."),
    ("type: smallint", "int = Field(ge=0, le=32767)", KEEPS),
    ("type: smallint", "int = Field(ge=0, le=40000)", "x could be 40000, but must be a whole number of 16 bits."),
    ("type: double", "int", KEEPS),
    ("type: real", "float", "? x could be 1e39, but must be a number of 32 bits."),
    ("type: 'decimal(6,2)'", "Decimal = Field(max_digits=5, decimal_places=2)", KEEPS),
    ("type: 'decimal(6,2)'", "Decimal = Field(max_digits=6, decimal_places=3)", "x could be 0.001, but must be a decimal(6,2)."),
    ("type: 'decimal(6,2)'", "Decimal = Field(max_digits=7, decimal_places=2)", "x could be 99999.99, but must be a decimal(6,2)."),
    ("type: 'decimal(6,2)'", "float", "? x could be 0.005, but must be a decimal(6,2)."),
    ("type: 'decimal(6,2)'", "str", "x could be text, such as 'abc', but must be a decimal(6,2)."),
    ("type: uuid", "UUID4", KEEPS),
    ("type: uuid", "str", "? x could be 'a', but must be a uuid."),
    ("type: string, format: uuid", "UUID", KEEPS),
    ("type: 'varchar(10)'", "UUID", "x could be 'aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa', but must have at most 10 characters."),
    ("type: timestamp", "dt.date", KEEPS),
    ("type: date", "dt.datetime", "x could be a date with a time, such as 2030-01-31 12:30, but must be a date."),
    ("type: time", "dt.time", "? x could be a time with a zone, such as 12:30+01:00, but must be a time."),
    ("type: json", "dict[str, int] | list[int]", KEEPS),
    ("type: string", "Any", "? x could be any value, but must be text. The schema gives it no type that Accord knows."),
    ("type: string", "AnyUrl", KEEPS),
    ("type: string", "SecretStr", KEEPS),
    ("type: 'string[]'", "Sequence[str]", KEEPS),
    ("type: 'string[]'", "RootModel[list[int]]", "x[] could be a whole number, such as 1, but must be text."),
    # NULL and defaults
    ("type: string, nullable: false", "str | None", "x could be null, but must be given."),
    ("type: string, nullable: false", "str = None", "x could be null, but must be given."),
    ("type: string, nullable: false", "str = 'a'", KEEPS),
    ("type: string, nullable: false, optional: true", "str | None = None", "? x could be null, but must be given. Leave the key out when there is no value."),
    ("type: string, min_length: 2", "str = Field('a', min_length=2)", "x could be 'a', but must have at least 2 characters."),
    ("type: uuid", "UUID = Field(default_factory=uuid4)", "? x is not proven, since nothing validates what `uuid4` gives. Set validate_default=True."),
    ("type: uuid", "UUID = Field(default_factory=uuid4, validate_default=True)", KEEPS),
    ("type: 'string[]', min_items: 1", "list[str] = Field(default_factory=list, min_length=1)", "x could have 0 items, but must have at least 1 items."),
    # Enums
    ("type: string, enum: [a, b]", "Literal['a']", KEEPS),
    ("type: string, enum: [a, b]", "Literal['a', 'c', 'd']", "x could be 'c' or 'd', but must be one of a, b."),
    ("type: string, enum: [a, b]", "enum.Enum('Status', {'A': 'a', 'C': 'c'})", "x could be 'c', but must be one of a, b."),
    ("type: string, enum: [a, b]", "str", "? x could be 'c', but must be one of a, b."),
    ("type: string, enum: [a, b-c]", "str = Field(pattern='^(a|b-c)$')", KEEPS),
    ("type: string, enum: [a, b]", "str = Field(pattern='^(a|b|lost)$')", "x could be 'lost', but must be one of a, b."),
    ("type: integer, enum: [1, 2, 3]", "int = Field(gt=0, le=3)", KEEPS),
    ("type: integer, enum: [1, 2, 3]", "int = Field(gt=0, le=4)", "x could be 4, but must be one of 1, 2, 3."),
    ("type: string, pattern: '^[a-z]+$'", "Literal['ok', 'not ok']", "x could be 'not ok', but must match ^[a-z]+$."),
    # Ranges
    ("type: double, min: 0", "PositiveFloat", KEEPS),
    ("type: double, min: 0", "float", "? x could be -1, but must be at least 0."),
    ("type: double, min: 0", "float = Field(ge=-5)", "x could be -5, but must be at least 0."),
    ("type: double, exclusive_min: 0", "float = Field(ge=0)", "x could be 0, but must be above 0."),
    ("type: double, min: 1", "int = Field(gt=0)", KEEPS),
    ("type: double, max: 1", "float = Field(lt=2)", "x could be 1.5, but must be at most 1."),
    ("type: double, multiple_of: 5", "int = Field(multiple_of=10)", KEEPS),
    ("type: double, multiple_of: 10", "int = Field(multiple_of=5)", "x could be 5, but must be a multiple of 10."),
    ("type: date, min: 2020-01-01", "dt.date = Field(gt=dt.date(2019, 12, 31))", KEEPS),
    ("type: date, min: 2020-01-01", "dt.date = Field(ge=dt.date(2019, 12, 31))", "x could be 2019-12-31, but must be at least 2020-01-01 00:00:00."),
    ("type: date, max: now", "PastDate", "? x could be later than now, but must be at most now. A schema can't state a limit that moves with the clock."),
    # Texts
    ("type: 'varchar(3)'", "str = Field(max_length=4)", "x could have 4 characters, but must have at most 3 characters."),
    ("type: 'varchar(3)'", "str", "? x could have 4 characters, but must have at most 3 characters."),
    ("type: 'varchar(3)', pattern: '^[A-Z]+$'", "str = Field(pattern='^[A-C]{2,3}$')", KEEPS),
    ("type: string, pattern: '^[A-Z]+$'", "str = Field(pattern='^[A-Za-z]+$')", "x could be 'a', but must match ^[A-Z]+$."),
    ("type: string, pattern: '^(?:ab)+$'", "str = Field(pattern='^(?:ab|c)$')", "x could be 'c', but must match ^(?:ab)+$."),
    ("type: string, pattern: '^\\d+$'", "str = Field(pattern='^[0-9]+$')", KEEPS),
    ("type: string, pattern: '^\\d+$'", "str = Field(pattern=r'^\\d+$')", "? x could be '\u0660', but must match ^\\d+$. Write the pattern with plain sets, such as [0-9] for \\d, and end it with \\z or \\Z."),
    ("type: string, pattern: '^[a-z]+$'", "Annotated[str, StringConstraints(pattern='^[a-z]+$', to_upper=True)]", "? x is not proven, since pydantic changes its letter case after the checks.|x could be 'A', but must match ^[a-z]+$."),
    # Arrays
    ("type: 'string[]', unique_items: true", "set[str]", KEEPS),
    ("type: 'string[]', unique_items: true", "list[str]", "? x could have an item twice, but must have no repeated item."),
    ("type: array, items: {type: string, nullable: false}", "list[str | None]", "x[] could be null, but must be given."),
    # The producer's own code
    ("type: double, min: 0", "Annotated[float, BeforeValidator(abs), Field(ge=0)]", KEEPS),
    ("type: double", "Annotated[float, AfterValidator(abs)]", "? x is not proven, since the validator `abs` may change it."),
    ("type: string, enum: [a]", "Annotated[Literal['a', 'b'], AfterValidator(lambda v: v)]", "x could be 'b', but must be one of a."),
    ("type: string", "Annotated[str, PlainSerializer(len, return_type=int)]", "x could be a whole number, such as 1, but must be text."),
    ("type: string, enum: [A]", "Annotated[enum.Enum('S', {'A': 1, 'B': 2}), PlainSerializer(lambda v: v.name)]", "x could be 'B', but must be one of A."),
    ("type: string, nullable: false", "Annotated[str | None, PlainSerializer(lambda v: v)]", "x could be null, but must be given."),
    ("type: timestamp", "Annotated[dt.datetime, PlainSerializer(hash, int, 'json')]", "? x is not proven, since the serializer `hash` may send any value."),
    ("type: date", "Secret[dt.date]", "x could be text, such as 'abc', but must be a date."),
    ("type: string, format: email", "EmailStr", "? x could be 'caf\u00e9@example.com', but must have the format email."),
    ("type: double, min: 10", "int = Field(le=5)", "x could be 5, but must be at least 10."),
    ("type: string", "SkipValidation[str]", "? x is not proven, since pydantic skips its validation."),
]
HINTS = [
    ("type: string, nullable: false", "str", KEEPS),
    ("type: string, nullable: false", "Optional[str]", "x could be null, but must be given."),
    ("type: string, enum: [a]", "'Literal[\"a\", \"b\"]'", "x could be 'b', but must be one of a."),
    ("type: double, min: 0", "Annotated[float, Field(ge=0)]", KEEPS),
    ("type: double", "NewType('Id', int)", KEEPS),
    ("type: 'double[]', max_items: 2", "tuple[float, int]", KEEPS),
    ("type: 'double[]'", "tuple[str, ...]", "x[] could be text, such as 'abc', but must be a number."),
    ("type: struct, fields: [{name: y, type: string}]", "create_model('Inner', y=(int, ...))", "x.y could be a whole number, such as 1, but must be text."),
    ("type: struct, fields: [{name: y, type: string}]", "dict[str, str]", "? x.y could be any value, but must be text. The schema gives it no type that Accord knows."),
]
COLUMNS = [
    ("type: integer, nullable: false", "Mapped[int]", KEEPS),
    ("type: integer", "Mapped[int] = mapped_column(sa.BigInteger)", "x could be 9223372036854775807, but must be a whole number of 32 bits."),
    ("type: string, nullable: false", "Mapped[str | None]", "x could be null, but must be given."),
    ("type: 'varchar(3)'", "Mapped[str] = mapped_column(sa.String(5))", "x could have 5 characters, but must have at most 3 characters."),
    ("type: 'decimal(6,2)', min: 0", "Mapped[Decimal] = mapped_column(sa.Numeric(6, 2), sa.CheckConstraint('x > 0'))", f"? x could be NaN, but must be at least 0. {BAR_NAN}"),
    ("type: 'decimal(6,2)', min: 0", "Mapped[Decimal] = mapped_column(sa.Numeric(6, 2), sa.CheckConstraint('x > 0'), sa.CheckConstraint(\"x <> 'NaN'\"))", KEEPS),
    ("type: double, min: 0", "Mapped[float] = mapped_column(sa.CheckConstraint('x between 0 and 9'))", KEEPS),
    ("type: 'decimal(6,2)', min: 0", "Mapped[Decimal] = mapped_column(sa.Numeric(6, 2))", "? x could be -0.01, but must be at least 0."),
    ("type: string, enum: [a, b]", "Mapped[str] = mapped_column(sa.CheckConstraint(\"x in ('a', 'c')\"))", "x could be 'c', but must be one of a, b."),
    ("type: string, enum: [a]", "Mapped[str] = mapped_column(sa.Enum(enum.Enum('S', {'A': 'a'})))", "x could be 'A', but must be one of a."),
    ("type: date", "Mapped[dt.datetime]", "x could be a date with a time, such as 2030-01-31 12:30, but must be a date."),
    ("type: 'uuid[]'", "Mapped[list[UUID]] = mapped_column(sa.ARRAY(sa.Uuid))", KEEPS),
    ("type: integer", "Mapped[int] = mapped_column(sa.Integer().with_variant(sa.BigInteger, 'postgresql'))", "x could be 9223372036854775807, but must be a whole number of 32 bits."),
    ("type: string", "Mapped[dict] = mapped_column(sa.JSON)", "x could be any JSON value, but must be text."),
    ("type: interval", "Mapped[dt.timedelta]", KEEPS),
]
# fmt: on
TABLE = """
import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
class Base(DeclarativeBase): ...
class Order(Base):
    __tablename__ = "orders"
    id: Mapped[int] = mapped_column(primary_key=True)
"""
CASES = [
    *(("class Order(BaseModel):\n", *case) for case in FIELDS),
    *(("@dataclass\nclass Order:\n", *case) for case in HINTS),
    *(("class Order(TypedDict):\n", *case) for case in HINTS),
    *((TABLE, *case) for case in COLUMNS),
]


@pytest.mark.parametrize(("head", "column", "field", "expected"), CASES, ids=range(len(CASES)))
def test_a_field_against_a_column(check, head, column, field, expected):
    findings, unproven = check(f"schema: [{{name: x, {column}}}]", f"{head}    x: {field}\n")
    said = "|".join(findings) or (f"? {'|'.join(unproven)}" if unproven else KEEPS)
    assert said == expected


ORDERS = """
schema:
  - {name: order_id, type: string, nullable: false}
  - name: lines
    type: array
    items: {type: struct, fields: [{name: sku, type: string}, {name: parent, type: struct}]}
"""


def test_base_classes_aliases_and_nested_models(check):
    source = """
        from pydantic.alias_generators import to_snake
        class Line(BaseModel):
            SKU: str
            parent: "Line | None" = None
        class Base(BaseModel):
            model_config = ConfigDict(alias_generator=to_snake)
            orderId: str
        class Order(Base):
            items: list[Line] = Field(serialization_alias="lines")
    """
    assert check(ORDERS, source) == ([], [])


def test_a_name_counts_as_it_is_sent(check):
    source = """
        class Order(BaseModel):
            order_id: str = Field(alias="orderId")
            lines: list = Field(exclude=True)
    """
    assert check(ORDERS, source)[0] == [
        "order_id is never sent, but the contract promises it. Is `orderId` meant to be it?",
        "lines is never sent, but the contract promises it.",
    ]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("@model_validator(mode='after')\n    def mend(self): return self", "the validator `mend`"),
        ("def model_post_init(self, context): ...", "its own `model_post_init`"),
    ],
)
def test_a_models_own_code_proves_nothing_and_hides_no_finding(check, code, cause):
    source = f"class Order(BaseModel):\n    x: int\n    _private: int = 0\n    {code}"
    assert check("schema: [{name: x, type: string}]", source) == (
        ["x could be a whole number, such as 1, but must be text."],
        [f"Order is not proven, since {cause} may change it."],
    )


def test_a_closed_contract_takes_no_other_field(check):
    source = """
        class Order(BaseModel, extra="allow"):
            x: str
            _private: int = 0
            @computed_field
            def total(self) -> int: ...
    """
    assert check("model: orders\nschema: [{name: x, type: string}]", source) == (
        ["total could be sent, but the contract allows no other column."],
        ["Other fields could be sent, but the contract allows no other column."],
    )


def test_a_key_that_may_be_left_out(check):
    source = """
        class Order(TypedDict, total=False):
            x: str
            y: "Required[str]"
    """
    contract = "schema: [{name: x, nullable: false}, {name: y, nullable: false}]"
    assert check(contract, source) == (["x could be left out, but must be given."], [])


def test_a_generic_dataclass_and_its_default(check):
    source = """
        T = TypeVar("T")
        @dataclass
        class Page(Generic[T]):
            x: T
            y: str = field(default_factory=lambda: None)
            session: "orm.Session[T] | None" = None
        class Order(Page[int]): ...
    """
    contract = "schema: [{name: x, type: string}, {name: y, nullable: false}]"
    assert check(contract, source)[0] == [
        "x could be a whole number, such as 1, but must be text.",
        "y could be null, but must be given.",
    ]


def test_a_table_goes_by_its_columns_names_and_inherits(check):
    source = f"""{TABLE}    kind: Mapped[str] = mapped_column("order kind")
class Gift(Order):
    __tablename__ = "gifts"
    __table_args__ = (sa.CheckConstraint("length(note) < 4"),)
    id: Mapped[int] = mapped_column(sa.ForeignKey("orders.id"), primary_key=True)
    note: Mapped[str]
"""
    contract = "schema: [{name: order kind, nullable: false}, {name: note, type: varchar(3)}]"
    assert check(contract, source, "service.py:Gift") == ([], [])
    assert check(contract, source, "service.py:Order.__table__")[0] == [
        "note is never sent, but the contract promises it."
    ]


def test_a_rule_that_lets_some_rows_pass_is_no_finding(check):
    contract = """
        schema: [{name: x, type: string}]
        quality: [{check: enum, field: x, values: [a], severity: warn}]
    """
    assert check(contract, "class Order(BaseModel):\n    x: Literal['b']") == (
        [],
        ["x could be 'b', but must be one of a. The rule lets some rows pass."],
    )


def test_a_unions_member_may_leave_out_only_what_is_nullable(check):
    source = """
        class Placed(BaseModel):
            x: str
            y: str
        class Cancelled(BaseModel): ...
        Order = Placed | Cancelled
    """
    contract = "schema: [{name: x, type: string}, {name: y, nullable: false}]"
    assert check(contract, source) == (["y could be left out, but must be given."], [])
