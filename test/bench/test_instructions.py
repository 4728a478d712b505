"""How the reader's benchmarks judge a reading."""

import pytest
from builders import SCENE

from rtp_ros.bench.alfred import Labels
from rtp_ros.bench.instructions import judge
from rtp_ros.domains.tabletop.pretraining.reader.alfred import PLAIN, TWO, Record
from rtp_ros.domains.tabletop.state.conditions import Condition

BOTH = "red box in small; blue cylinder in wide"


@pytest.mark.parametrize(
    ("expected", "read", "verdict"),
    [
        ("red box in small", "red box in small; blue cylinder on table", "right"),
        ("red box in small", "red box in cupboard", "wrong_task"),
        ("red box in small gently", "red box in small", "wrong_task"),
        ("red box on blue cylinder", "red box behind blue cylinder", "wrong_task"),
        (BOTH, f"{BOTH} after red box", "right"),
        (f"{BOTH} after red box", BOTH, "wrong_task"),
        ("red box in small", None, "needless_refusal"),
        (None, "red box in small", "wrong_task"),
        (None, None, "right"),
    ],
)
def test_a_reading_is_judged_by_what_it_means(expected, read, verdict):
    goals = (text and list(map(Condition.parse, text.split("; "))) for text in (expected, read))
    assert judge(*goals, SCENE) == verdict


def test_a_label_that_no_word_says_is_counted_apart():
    def record(sentence, task=PLAIN, thing="CellPhone"):
        return Record(
            sentence=sentence, type=task, object=thing, place="Sofa", sliced=False, objects=[]
        )

    others = [record("put a pen on the couch", thing="Pen")] * 9
    labels = Labels([*[record("put a mobile on the couch")] * 3, *others])
    two = labels.case(record("move both mobile things to the couch", TWO))
    assert two.kind == "two objects"
    assert list(map(str, two.expected[0])) == ["cell phone in sofa", "cell phone 2 in sofa"]
    assert labels.case(record("put a pen on the couch")).kind == "noisy label"
