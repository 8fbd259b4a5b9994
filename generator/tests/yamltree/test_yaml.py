import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from accord.diagnostics import InputError
from accord.yamltree.emit import dump
from accord.yamltree.nodes import to_data
from accord.yamltree.parse import load, load_bytes

TEXT = (
    st.text()
    | st.text("0123456789.:-_ eEx%#yNo\n")
    | st.sampled_from(["NO", "on", "1.10", "~", "="])
)
SCALARS = TEXT | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
DATA = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=8
)


@given(st.dictionaries(TEXT.filter(lambda key: key != "<<"), DATA, min_size=1))
def test_dbt_reads_back_what_was_written(data):
    assert yaml.safe_load(dump(data)) == data


@given(st.binary(max_size=60) | st.text("a:-[]{}&*<!|>'\"#?, \n\t", max_size=40).map(str.encode))
def test_any_bytes_give_a_tree_or_a_placed_error(content):
    try:
        [to_data(node) for node in load_bytes(content, "x.yml")]
    except InputError as error:
        assert error.diagnostics[0].position.file == "x.yml"


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BOMB, "Aliases expand past the limit"),
        ("[" * 100_000, "Nesting is past the limit of 64"),
        ("a: &a [*a]", "no `&a` ends above"),
        ("#" * (8 * 2**20 + 1), "over the limit of 8 MB"),
    ],
    ids=["aliases", "nesting", "cycle", "size"],
)
def test_limits(tmp_path, content, message):
    (tmp_path / "x.yml").write_text(content)
    with pytest.raises(InputError, match=message):
        load(tmp_path / "x.yml")


@pytest.mark.parametrize("mark", ["", "\N{BYTE ORDER MARK}"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_each_encoding_that_yaml_allows_is_read(encoding, mark):
    (document,) = load_bytes(f"{mark}a: Größe".encode(encoding), "x.yml")
    assert to_data(document) == {"a": "Größe"}


def test_any_other_encoding_is_refused_with_the_place_and_the_fix():
    with pytest.raises(InputError, match="Save the file as UTF-8") as caught:
        load_bytes("a: 1\nb: Größe".encode("cp1252"), "x.yml")
    assert caught.value.diagnostics[0].position == ("x.yml", 2, 6)
