"""List what a deployment has learned; roll it back, freeze, reset, export, import or merge it."""

import argparse
import logging
from pathlib import Path

from rtp_ros.cli import options, services
from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.learning import lesson_file
from rtp_ros.learning import archive
from rtp_ros.learning.fleet.follower import Learned
from rtp_ros.learning.fleet.outbox import waiting_in
from rtp_ros.learning.fleet.shared_copy import read_copy
from rtp_ros.learning.merge import merge
from rtp_ros.learning.store import InUse, Store
from rtp_ros.loop.domain import domain_named
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import home_folder, timestamp

_ACTIONS = {
    "list": "show the versions with their causes, and the lessons (the default)",
    "rollback": "return to a version, and forget the steps judged since",
    "freeze": "stop learning, across restarts too",
    "unfreeze": "go on learning",
    "reset": "start afresh, after exporting to the deployment's folder",
    "export": "write the adapters, the judged steps and your lessons to a file",
    "import": "take in such a file, as a new version; the stack must be down",
    "merge": "add several robots' exports, and learn again from them all; the stack must be down",
}
_TARGETS = {"rollback": "a version", "export": "a file", "import": "a file", "merge": "files"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp learned`."""
    listed = "; ".join(f"{name}: {text}" for name, text in _ACTIONS.items())
    parser.add_argument("action", nargs="?", choices=_ACTIONS, default="list", help=listed)
    parser.add_argument("target", nargs="*", metavar="VERSION|FILE")
    parser.add_argument("--deployment", metavar="NAME", help="default: the config's")
    parser.add_argument("--config", type=Path, metavar="FILE", help="a config file")
    options.add_namespace(parser)


def run(arguments: argparse.Namespace) -> int:
    """Carries out the action on the deployment, through its learner if one is running."""
    action, targets = arguments.action, arguments.target
    _check_targets(action, targets)
    config = load_config(arguments.config)
    # A config says whether its own deployment shares a learner. Any other's folder shows it.
    is_configured = arguments.config and arguments.deployment in (None, config.deployment)
    config = config.changed(deployment=arguments.deployment or config.deployment)
    folder = home_folder() / config.deployment
    has_store, copy = (folder / "learned.sqlite").exists(), read_copy(folder)
    shared = copy.announcement.namespace if copy and not has_store else ""
    shared = config.learning.shared if is_configured else shared

    if shared and action == "list":
        print(f"{folder} {_where_to_go(shared, copy)}.")
        _list_copy(copy)
    elif shared and not (action == "export" and has_store):  # what it learned alone can be exported
        raise UsageError(f"{folder} {_where_to_go(shared, copy)}")
    else:
        _act(folder, action, targets, arguments.namespace)
    if waiting := waiting_in(folder):
        print(f"\nSteps in the outbox, which the learner has yet to get: {waiting}")
    return 0


def _check_targets(action: str, targets: list[str]) -> None:
    wanted = _TARGETS.get(action)
    if wanted and not targets:
        raise UsageError(f"{action} needs {wanted}")
    if action != "merge" and (extra := targets[1 if wanted else 0 :]):
        hint = "; merge takes several files" if action == "import" else ""
        raise UsageError(f"{action} takes no {extra[0]!r}{hint}")
    if action == "rollback" and not (targets[0].isdecimal() and int(targets[0]) < 2**32):
        raise UsageError(f"{targets[0]!r} is not a version's number")


def _act(folder: Path, action: str, targets: list[str], namespace: str) -> None:
    if action == "list":
        _list(folder)
    elif action == "export":
        with Store(folder, writing=False) as store:
            version = archive.export(store, Path(targets[0]))
        print(f"exported to {targets[0]}, with the adapters of version {version.number}")
    elif action == "import":
        _import(folder, Path(targets[0]))
    elif action == "merge":
        _merge(folder, [Path(target) for target in targets])
    else:
        number = int(targets[0]) if targets else 0
        try:
            with Store(folder) as store:
                print(_change(store, action, number))
        except InUse:
            print(_ask_the_learner(folder, action, number, namespace))


def _where_to_go(shared: str, copy: Learned | None) -> str:
    known = copy.announcement if copy and copy.announcement.namespace == shared else None
    host, deployment = (known.host, known.deployment) if known else ("its machine", "NAME")
    command = f"rtp learned ... --deployment {deployment} --namespace {shared}"
    return f"shares the learner in {shared}; look after that on {host}, with `{command}`"


def _list_copy(copy: Learned | None) -> None:
    if copy is None:
        print("It has not heard from that learner yet, and uses the starting adapters.")
        return
    heard = copy.announcement
    print(f"It last heard of version {heard.version}{', frozen' * heard.frozen}: {heard.cause}")
    if lessons := domain_named(heard.basis.domain).codec.knowledge.load(heard.knowledge).lessons:
        print("\nLessons", *(f"  {x.claim}: {x.evidence}" for x in lessons), sep="\n")


def _list(folder: Path) -> None:
    if not (folder / "learned.sqlite").exists():
        others = sorted(file.parent.name for file in folder.parent.glob("*/learned.sqlite"))
        print(f"Nothing has been learned in {folder}.")
        if others:
            print(f"--deployment can be: {', '.join(others)}")
        return
    with Store(folder, writing=False) as store:
        state = "frozen" if store.frozen else "learning"
        print(f"{folder}: {store.model.name}, {len(store.experiences())} judged steps, {state}")
        versions = store.versions()
        for version in versions:
            try:
                store.checked_weights(version.number)
            except UsageError as error:
                remedy = "`rtp learned rollback` or `import` replaces it, if it is the one in use"
                logging.getLogger(__name__).warning("%s; %s", error, remedy)
    print(f"\n  Version  {'Made (UTC)':<19}  Cause")
    for version in versions:
        in_use = "*" if version is versions[-1] else " "
        print(f"{in_use} {version.number:>7}  {version.created:<19}  {version.cause}")
    if (path := folder / lesson_file.NAME).exists():
        file = lesson_file.read_lessons(path)
        for title, entries in ((f"Lessons, in {path}", file.lessons), ("Retired", file.retired)):
            if entries:
                print(f"\n{title}", *(f"  {e.lesson}: {e.evidence}" for e in entries), sep="\n")


def _import(folder: Path, path: Path) -> None:
    contents = archive.read_archive(path)
    with Store(folder, contents.model) as store:
        version = contents.import_into(store)
        domain_named(store.model.domain).revise_lessons(store)
    print(f"version {version.number}: {version.cause}")
    print(f"`rtp learned rollback {version.number - 1}` undoes this")


def _merge(folder: Path, paths: list[Path]) -> None:
    try:
        steps, lessons, version = merge(folder, paths)
    except InUse as error:
        remedy = "end its stack, merge, and start it again; robots that share it work meanwhile"
        raise UsageError(f"{error}; {remedy}") from error
    print(f"judged steps added: {steps}; operators' lessons added: {lessons}")
    if version:
        print(f"version {version.number}: {version.cause}")
        print("The adapters are learned again from all the steps when the learner starts.")
        kept = ", but for the operators' lessons" if lessons else ""
        print(f"`rtp learned rollback {version.number - 1}` undoes this{kept}")


def _change(store: Store, action: str, number: int) -> str:
    if action.endswith("freeze"):
        store.set_frozen(action == "freeze")
        return "frozen" if store.frozen else "learning"
    store.checked_weights(number)
    if action == "reset":
        _back_up_and_clear_lessons(store)
    domain_named(store.model.domain).revise_lessons(
        store
    )  # takes in an operator's edits, while the steps behind them are still there
    version = store.rollback(number)
    domain_named(store.model.domain).revise_lessons(store)
    return f"version {version.number} is a copy of version {number}"


def _ask_the_learner(folder: Path, action: str, number: int, namespace: str) -> str:
    """Asks the running learner to make the change, since only it may write to its store."""
    with services.learner_of(folder, namespace) as client:
        from std_srvs.srv import SetBool

        from rtp_ros.srv import Rollback

        if action.endswith("freeze"):
            return str(services.ask(client, SetBool, "freeze", data=action == "freeze").message)
        if action == "reset":
            with Store(folder, writing=False) as store:
                _back_up_and_clear_lessons(store)
        return str(services.ask(client, Rollback, "rollback", version=number).message)


def _back_up_and_clear_lessons(store: Store) -> None:
    backup = store.folder / f"before-reset-{timestamp()}-v{store.versions()[-1].number}.zip"
    archive.export(store, backup)
    (store.folder / lesson_file.NAME).unlink(missing_ok=True)
    print(f"What was learned is kept in {backup}")
