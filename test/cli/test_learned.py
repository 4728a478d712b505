"""`rtp learned`, on deployments whose stack is down."""

import contextlib
import shutil
import zipfile

import numpy as np
import pytest
import safetensors.numpy
from builders import DATA, handled
from trainers import CountingTrainer

from rtp_ros.cli.__main__ import build_parser
from rtp_ros.domains.tabletop.learning.lesson_store import LessonStore
from rtp_ros.learning.corrections import corrected
from rtp_ros.learning.fleet.outbox import Outbox
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.learning.store import NO_WEIGHTS, ModelId, Store
from rtp_ros.loop.settings import Learning
from rtp_ros.support.errors import UsageError

OWN = "green things break when picked"
BLUE, RED = handled(1, "blue box", slips=True), handled(2, "red cylinder", slips=True)


def weights(value):
    return safetensors.numpy.save({"policy/a": np.float32([value])})


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RTP_HOME", str(tmp_path))
    with Store(tmp_path / "sim", ModelId("model", "print")) as store:
        (store.folder / "lessons.yaml").write_text(f"format: 1\nlessons: [{OWN}]")
        for number, steps in enumerate((BLUE, RED), 1):
            store.add_experiences(steps, limit=10)
            store.add_version(f"slip {number}", "origin", weights(number))
        LessonStore(store)
    return tmp_path


@pytest.fixture
def learned(capsys):
    def run(*words):
        arguments = build_parser().parse_args(["learned", *map(str, words)])
        assert arguments.run(arguments) == 0
        return capsys.readouterr().out

    return run


def state(folder):
    with Store(folder) as store:
        return store.weights(store.versions()[-1].number), store.experiences()


def test_it_lists_versions_with_their_causes_and_the_lessons(learned):
    lines = learned().splitlines()
    assert lines[0].endswith("model, 2 judged steps, learning")
    assert [(line[0], line[-6:]) for line in lines[4:6]] == [(" ", "slip 1"), ("*", "slip 2")]
    assert f"  {OWN}: not tried" in lines
    assert "can be: sim" in learned("--deployment", "other")


def test_a_rollback_forgets_the_later_steps_and_a_freeze_lasts(learned, home):
    assert learned("rollback", 1) == "version 3 is a copy of version 1\n"
    assert state(home / "sim") == (weights(1), BLUE)
    assert "1 of 1 times" in learned()
    learned("freeze")
    assert ", frozen" in learned()
    learned("unfreeze")
    assert ", frozen" not in learned()


def test_an_export_is_imported_whole_and_the_import_can_be_undone(learned, home):
    learned("export", home / "out.zip")
    learned("import", home / "out.zip", "--deployment", "twin")
    assert state(home / "twin") == state(home / "sim") == (weights(2), [*BLUE, *RED])
    assert (home / "twin/lessons.yaml").read_text() == (home / "sim/lessons.yaml").read_text()
    learned("rollback", 0, "--deployment", "twin")
    assert state(home / "twin") == (NO_WEIGHTS, [])


def test_a_reset_loses_nothing(learned, home):
    before = state(home / "sim")
    learned("reset")
    assert state(home / "sim") == (NO_WEIGHTS, [])
    assert "Lessons" not in learned()
    learned("import", *home.glob("sim/before-reset-*.zip"))
    assert state(home / "sim") == before
    assert OWN in learned()


def test_format_1_of_an_export_and_of_the_lessons_opens_whole(learned, home):
    """The samples are what release 0.1 wrote. They must never be regenerated."""
    learned("import", DATA / "export-1.zip", "--deployment", "old")
    assert state(home / "old") == (weights(2), [*BLUE, *RED])
    shutil.copy(DATA / "lessons-1.yaml", home / "old/lessons.yaml")
    assert f"  {OWN}: not tried" in learned("--deployment", "old")


def test_what_cannot_be_done_changes_nothing(learned, home):
    def altered(member, change):
        with (
            zipfile.ZipFile(home / "out.zip") as old,
            zipfile.ZipFile(home / "bad.zip", "w") as new,
        ):
            for name in old.namelist():
                new.writestr(name, change(old.read(name)) if name == member else old.read(name))
        return "import", home / "bad.zip"

    def refused(words, complaint):
        with pytest.raises(UsageError, match=complaint):
            learned(*words)

    learned("export", home / "out.zip")
    before = learned()
    refused(["rollback"], "rollback needs a version")
    refused(["rollback", 9], "there is no version 9; there is 0, 1, 2")
    refused(["freeze", "--deployment", "absent"], "nothing has been learned")
    refused(["import", home / "sim/lessons.yaml"], "no whole export")
    refused(altered("manifest.json", lambda b: b.replace(b'"print"', b'"other"')), "holds what was")
    refused(altered("manifest.json", lambda b: b.replace(b": 1,", b": 2,")), "format 1, not 2")
    refused(altered("adapters.safetensors", lambda _: weights(np.nan)), "not finite")
    refused(altered("steps.json", lambda b: b[:-9]), "no whole export")
    with Store(home / "sim"):
        refused(["import", home / "out.zip"], "in use by another learner")
    (home / "sim/adapters/1.safetensors").write_bytes(b"torn")
    refused(["rollback", 1], "version 1 is damaged")
    assert learned() == before


def test_undoing_an_import_keeps_the_steps_that_were_there(learned, home):
    learned("export", home / "out.zip")
    later = handled(3, "green box", slips=True)
    with Store(home / "sim") as store:
        store.add_experiences([corrected(BLUE[0], 90, "it held"), *later], limit=10)
    before = state(home / "sim")
    assert "`rtp learned rollback 3` undoes" in learned("import", home / "out.zip")
    assert "`rtp learned rollback 4` undoes" in learned("import", home / "out.zip")
    for number in (4, 3):
        learned("rollback", number)
        assert state(home / "sim") == before


@pytest.mark.parametrize(
    "target", [".", "sim", "sim/learned.sqlite", "sim/rules.yaml", "sim/adapters/3", "notes.txt"]
)
def test_an_export_replaces_nothing_but_an_export(learned, home, target, monkeypatch):
    monkeypatch.chdir(home)
    (home / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match=r"cannot export to .*backup\.zip"):
        learned("export", target)
    for _ in range(2):
        learned("export", "backup")


@pytest.mark.parametrize("damaged", [b"torn", weights(7), None])
def test_the_backup_of_damaged_adapters_can_be_restored(learned, home, damaged, caplog):
    file = home / "sim/adapters/2.safetensors"
    file.write_bytes(damaged) if damaged else file.unlink()
    learned()
    assert "adapters of version 1" in learned("export", home / "out.zip")
    assert caplog.text.count("version 2 is damaged") == 2
    learned("reset")
    learned("import", *home.glob("sim/before-reset-*.zip"))
    assert state(home / "sim") == (weights(1), [*BLUE, *RED])


def test_the_most_lessons_of_ones_own_leave_room_for_the_learners(learned, home):
    learned("export", home / "out.zip")
    own = "".join(f"- things over {mm} mm tall break when picked\n" for mm in range(100, 300))
    (home / "sim/lessons.yaml").write_text(f"format: 1\nlessons:\n{own}")
    learned("rollback", 2)
    with pytest.raises(UsageError, match="201 are your own; keep at most 200"):
        learned("import", home / "out.zip")
    assert " slip when " in learned()


GREEN = handled(3, "green box", slips=True)
THEIRS = "yellow things slip when picked"


@pytest.fixture
def exported(learned, home):
    """Returns the export of another robot, which has judged these steps."""

    def export(name, steps, model=("model", "print"), lesson=None):
        with Store(home / name, ModelId(*model)) as store:
            store.add_experiences(steps, limit=1000)
            store.add_version("its own", CountingTrainer.origin, weights(9))
        if lesson:
            (home / name / "lessons.yaml").write_text(f"format: 1\nlessons: [{lesson}]")
        learned("export", home / f"{name}.zip", "--deployment", name)
        return home / f"{name}.zip"

    return export


def test_a_merge_joins_exports_once_and_the_learner_trains_on_them_all(learned, home, exported):
    files = exported("a", [*BLUE, *GREEN], lesson=THEIRS), exported("b", RED + GREEN, lesson=THEIRS)
    said = learned("merge", *files, "--deployment", "fleet")
    assert "steps added: 3; operators' lessons added: 1" in said
    assert state(home / "fleet") == (NO_WEIGHTS, [*BLUE, *GREEN, *RED])
    before = learned("--deployment", "fleet")
    assert before.count(THEIRS) == 1
    assert "added: 0; operators' lessons added: 0" in learned(
        "merge", *files[::-1], "--deployment", "fleet"
    )
    assert learned("--deployment", "fleet") == before
    with ReflectiveLearner(CountingTrainer(), Store(home / "fleet"), Learning()) as learner:
        assert set(learner.trainer.trained) == {*BLUE, *GREEN, *RED}


def test_one_rollback_undoes_a_merge_and_an_old_export_undoes_no_correction(
    learned, home, exported
):
    ours, theirs = corrected(BLUE[0], 90, "it held"), corrected(RED[0], 10, "never")
    with Store(home / "sim") as store:
        store.add_experiences([ours], limit=10)
    before = state(home / "sim")
    files = exported("a", [corrected(BLUE[0], 5, "old"), theirs]), exported("b", [*RED, *GREEN])
    assert "`rtp learned rollback 3` undoes this\n" in learned("merge", *files)
    assert state(home / "sim")[1] == [ours, theirs, *GREEN]
    learned("rollback", 3)
    assert state(home / "sim") == before


def test_a_large_merge_pushes_out_neither_its_failures_nor_our_steps(learned, home, exported):
    routine = [step for number in range(10, 40) for step in handled(number, "white box")]
    learned("merge", exported("a", [*GREEN, *routine]))
    later = handled(99, "white box")
    with Store(home / "sim") as store:
        store.add_experiences(later, limit=10)
        assert store.experiences() == [*BLUE, *RED, *GREEN, *routine[-9:], *later]
    learned("rollback", 2)
    assert state(home / "sim") == (weights(2), [*BLUE, *RED])


def test_a_merge_that_is_refused_changes_and_creates_nothing(learned, home, exported):
    good = exported("good", GREEN, lesson=THEIRS)
    bad = {
        "learned with larger, and .* with model": exported("a", GREEN, ("larger", "other")),
        "other weights of that name": exported("b", GREEN, ("model", "other")),
        "of the text domain": exported("c", [], ("model", "print", "text")),
        "no whole export": home / "sim/lessons.yaml",
        "No such file": home / "absent.zip",
    }
    before = learned()
    for why, file in bad.items():
        for deployment in ("sim", "new"):
            with pytest.raises(UsageError, match=f"{file.name}: .*{why}"):
                learned("merge", good, file, "--deployment", deployment)
    for words, why in ((["merge"], "needs files"), (["import", good, good], "merge takes several")):
        with pytest.raises(UsageError, match=why):
            learned(*words)
    with Store(home / "sim"), pytest.raises(UsageError, match="end its stack, merge"):
        learned("merge", good)
    learned("freeze")
    with pytest.raises(UsageError, match="is frozen"):
        learned("merge", good)
    learned("unfreeze")
    assert (learned(), (home / "new").exists()) == (before, False)


def test_a_robot_that_shares_a_learner_says_where_to_go(learned, home, write):
    config = "--config", write("format: 1\nlearning: {shared: /host}")
    with contextlib.closing(Outbox(home / "sim", str)) as outbox:
        outbox.put("[]")
    listed = learned(*config)
    assert ("shares the learner in /host" in listed, "yet to get: 1" in listed) == (True, True)
    for words in (["rollback", 0], ["freeze"], ["merge", "a.zip"]):
        with pytest.raises(UsageError, match="--namespace /host"):
            learned(*words, *config)
    assert "adapters of version 2" in learned("export", home / "earlier.zip", *config)
