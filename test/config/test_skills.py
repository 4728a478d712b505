"""The `skills` of a config: how they expand, and what is refused."""

import pytest

from rtp_ros.config.schema import load_config
from rtp_ros.config.skills import concrete_skills
from rtp_ros.ros.prepare import write_config
from rtp_ros.support.errors import UsageError

DOOR = """format: 1
skills:
  - say: open the {door} {manner}
    action: /lab/open_door
    type: lab_msgs/action/OpenDoor
    with: {door: [hatch, fridge], manner: {slowly: 0.1, quickly: 0.5}}
    request: {name: "{door}", speed: "{manner}"}
    makes: "{door} open"
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "lab.yaml").write_text(text)
        return load_config(tmp_path / "lab.yaml", simulated=False)

    return load


def test_each_combination_of_words_is_an_action(load):
    actions = concrete_skills(load(DOOR).skills)
    assert len(actions) == 4
    quick = actions["open the fridge quickly"]
    assert (quick.request, quick.makes) == ({"name": "fridge", "speed": "0.5"}, "fridge open")


def test_a_lone_placeholder_keeps_a_structure_and_a_value_is_never_filled_again(load):
    text = DOOR.replace("0.1", '{at: ["{door}"]}').replace('"{door}",', '"{{door}} {door}",')
    slow = concrete_skills(load(text).skills)["open the hatch slowly"]
    assert slow.request == {"name": "{door} hatch", "speed": {"at": ["{door}"]}}


def test_skills_survive_being_changed_and_handed_to_the_nodes(load, tmp_path):
    config = load(DOOR.replace("{door", "{color")).changed(safety={"dry_run": True})
    write_config(config, tmp_path / "whole.yaml", "")
    assert load_config(tmp_path / "whole.yaml", simulated=False) == config
    assert "open the hatch slowly" in concrete_skills(config.skills)


MANY = ", ".join(f"{name}: [{', '.join(map(str, range(100)))}]" for name in "abcdefgh")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name: "{door}"', 'name: "{dor}"', r"request.name: unknown placeholder \{dor\}"),
        ("the {door}", "the {gate}", r"say: unknown placeholder \{gate\}; `with` lists door"),
        ("the {door}", "the {door} {a b}", "is no placeholder"),
        (" {manner}\n", "\n", r"lacks \{manner\}"),
        ("[hatch, fridge]", "[hatch, Hatch]", r"same words as an action of skills\[0\]"),
        ("[hatch, fridge]", "hatch", "door: list its words"),
        ("[hatch, fridge]", f"[{'x' * 300}]", "1 to 200 printable"),
        ("action: /lab", "service: /lab", "not of the form PACKAGE/srv/Name"),
        ("    type", "    service: /x\n    type", "either `action` or `service`"),
        ("makes", "make", "did you mean 'makes'"),
        ("skills:", "observe: {topic: /x}\nskills:", "add `domain: skills`"),
    ],
)
def test_a_skill_that_cannot_be_meant_is_refused(load, old, new, message):
    with pytest.raises(UsageError, match=message):
        load(DOOR.replace(old, new))


def test_too_many_combinations_are_refused_before_any_is_made(load):
    text = DOOR.replace("with: {", f"with: {{{MANY}, ")
    with pytest.raises(UsageError, match=r"over a billion actions.*text.max_actions, is 200"):
        load(text.replace("open the", "set {a} {b} {c} {d} {e} {f} {g} {h}"))
