"""Reading and generating layouts."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from norm_envs import InputError, generate_layout, list_layouts, load_layout
from norm_envs.grid.parser import parse, write
from oracles.grid_rules import World

DOOR = write(load_layout("door").drawing)


@pytest.mark.parametrize(
    "text",
    [
        "\n" + textwrap.indent(DOOR, "    ") + "\n    ",
        DOOR.replace("    ", "\t"),
        DOOR.replace("\n", "\n\n \n"),
        DOOR.replace("\n", "\r\n"),
        DOOR.replace("\n", "\r"),
        DOOR.replace(" ", "\xa0"),
        "\ufeff" + DOOR,
    ],
)
def test_untidy_text_and_files_read_as_the_clean_text(text, tmp_path):
    path = tmp_path / "my door.txt"
    path.write_bytes(text.encode())
    for source in (text, path, str(path)):
        assert load_layout(source).drawing == load_layout("door").drawing


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A . B\n\nb . . a", "line 3: it has 4 columns"),
        ("A x B\nb . a", "line 1: unknown token 'x'"),
        ("A.B\nb.a", "line 1: .*spaces between"),
        ("My maze\nA B\nb a", "line 1: unknown token 'My'"),
        ("A . B\nb A a", "line 2: a second 'A'"),
        ("A . B\nb . .", "no 'a', the goal of agent_0"),
        ("| A B\nb a", "line 1: a '.' must stand between two cells"),
        ("A | | B\nb a", "line 1: a '.' must stand between two cells"),
        ("- -\nA B\nb a", "line 1: .* between two rows"),
        ("A B\nb a\n- :", "line 3: .* between two rows"),
        ("A B\n- .\nb a", "line 2: .* only '-' and ':'"),
        ("A B\n-\nb a", "line 2: it has 1 columns"),
        ("AB . \nb a", "line 1: .* share a cell"),
        ("Aa . \nb B", "line 1: .* share a cell"),
        ("Ab . Ba", "no way to succeed"),
        ("A # a\nB # b", "no way to succeed"),
        ("A B a b" + " ." * 61, "line 1: .*at most 64"),
        (" \n ", "empty"),
    ],
)
def test_an_error_gives_the_line_and_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        load_layout(text)


def test_unreadable_files_are_named(tmp_path):
    (tmp_path / "wide.txt").write_text(DOOR, encoding="utf-16")
    with pytest.raises(InputError, match=r"wide\.txt: save it as UTF-8"):
        load_layout(tmp_path / "wide.txt")
    with pytest.raises(InputError, match=r"absent\.txt"):
        load_layout(str(tmp_path / "absent.txt"))


def test_the_entrance_row_is_the_one_left_open():
    assert load_layout("courtyard_direct").entrance_row == 3
    assert load_layout("courtyard_indirect").entrance_row == 1
    with pytest.raises(InputError, match="no entrance row"):
        _ = load_layout("hallway").entrance_row


@st.composite
def damaged_layouts(draw):
    text = write(load_layout(draw(st.sampled_from(list_layouts()))).drawing)
    for _ in range(draw(st.integers(1, 3))):
        at, gap = draw(st.integers(0, len(text))), draw(st.integers(0, 2))
        text = text[:at] + draw(st.text(".#ABab|-: \n", max_size=2)) + text[at + gap :]
    return text


@settings(max_examples=400)
@given(damaged_layouts() | st.text(max_size=40))
def test_any_text_is_refused_clearly_or_read_as_the_oracle_reads_it(text):
    try:
        drawing = parse(text)
    except InputError:
        with pytest.raises(InputError):
            load_layout(text)
        return
    assert parse(write(drawing)) == drawing
    if (shortest := World(text).shortest()) is None:
        with pytest.raises(InputError, match="no way to succeed"):
            load_layout(text)
    else:
        assert load_layout(text).shortest == shortest


@given(st.integers(0, 2**40), st.integers(2, 4), st.integers(2, 5))
def test_generated_layouts_can_be_solved(seed, height, width):
    text = generate_layout(seed, height=height, width=width, max_steps=9)
    assert text == generate_layout(seed, height=height, width=width, max_steps=9)
    assert load_layout(text).shape == (height, width)
    assert World(text).shortest() <= 9


@pytest.mark.parametrize("corridor", range(6))
def test_the_shortest_success_may_need_a_long_detour(corridor):
    """The agents can pass only at the far end, so the detour grows with the corridor."""
    text = f"b a A B{' .' * corridor} . .\n# # # #{' #' * corridor} . ."
    assert load_layout(text).shortest == World(text).shortest() == 7 + 2 * corridor


def test_seeds_give_different_layouts_and_hopeless_options_an_error():
    assert len({generate_layout(seed) for seed in range(20)}) == 20
    with pytest.raises(InputError, match="Lower blocked or walls"):
        generate_layout(0, walls=1)
