"""Drafts, with each character as a token."""

import pytest

from rtp_ros.domains.text.starting import ROLES, SHIPPED
from rtp_ros.llm.drafts import DRAFTS_FILE, Drafts, load_taught, save_taught

MISPLACED = "Action: put pen in side table\nBad. The side table is not its usual place."


def drafts_from(*written, taught=None):
    drafts = Drafts(lambda text: tuple(map(ord, text)), taught or {})
    for text in written:
        drafts.remember(text)
    return drafts


def whole(drafts, text):
    """Returns the drafts that are not the beginning of another."""
    found = {"".join(map(chr, draft)) for draft in drafts.after(text)}
    assert all(draft[:-1] in found for draft in found)
    return found - {draft[:-1] for draft in found if draft}


def test_without_a_fitting_line_only_the_text_itself_is_checked():
    assert drafts_from().after("Action: go\nBad.") == [()]
    assert drafts_from(MISPLACED).after("Action: go\nBad.") == [()]


def test_what_a_line_copied_from_the_one_before_is_copied_anew():
    asked = "Task: tidy up\nAction: put blue cap in chest of drawers\nBad."
    assert whole(drafts_from(MISPLACED), asked) == {" The chest of drawers is not its usual place."}


def test_lines_that_followed_the_same_cue_are_preferred_and_others_stand_in():
    drafts = drafts_from("Action: take pen\nGood. Carry it.", "Action: move west\nGood. Go on.")
    assert whole(drafts, "Action: take cap\nGood.") == {" Carry it."}
    assert whole(drafts, "Action: open door\nGood.") == {" Carry it.", " Go on."}
    assert whole(drafts, "Action: take cap\nGood. Go") == {" on."}


def test_a_new_beginning_goes_on_as_its_last_two_words_did():
    drafts = drafts_from("Action: open box\nGood. The pen belongs in there.")
    assert whole(drafts, "Action: open box\nGood. The cap belongs in") == {" there."}


def test_a_line_that_has_long_gone_unused_is_forgotten():
    drafts = drafts_from("Go\nOld line.", "Go\nUsed line.")
    for number in range(500):
        drafts.remember("Go\nUsed line." if number % 100 == 0 else f"Go\nLine {number}.")
    assert whole(drafts, "Go\nOld") == {""}
    assert whole(drafts, "Go\nUsed") == {" line."}


def test_taught_lines_are_drafted_until_the_models_own_outweigh_them(tmp_path):
    save_taught(tmp_path, ["Go\nBad. Taught."] * 1000)
    taught = load_taught(tmp_path)
    assert whole(drafts_from(taught=taught), "Go\nBad.") == {" Taught."}
    assert whole(drafts_from(*["Go\nBad. Own."] * 200, taught=taught), "Go\nBad.") == {" Own."}


@pytest.mark.parametrize("content", [b"[3,", b'[0,["Go","Bad.","",""]]', b"\xff"])
def test_a_damaged_file_is_ignored_with_a_warning(tmp_path, caplog, content):
    assert load_taught(tmp_path) == {} and not caplog.text
    (tmp_path / DRAFTS_FILE).write_bytes(content)
    assert load_taught(tmp_path) == {}
    assert f"{DRAFTS_FILE} cannot be read" in caplog.text


def test_the_shipped_adapter_comes_with_its_critiques():
    drafts = drafts_from(taught=load_taught(SHIPPED / ROLES))
    assert " The sink is not its usual place." in whole(drafts, "Action: put hat in sink\nBad.")
