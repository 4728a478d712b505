"""A config file: the model, the method's settings, the arm, the camera and the workcell."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from rtp_ros.config.arm import FROM_TOPIC, Arm, RosName
from rtp_ros.config.home import Home
from rtp_ros.config.skills import DeclaredSkill, GoalCheck, Observe, check_actions
from rtp_ros.config.text import TextSettings
from rtp_ros.config.workcell import KeepOut, Region, Workcell
from rtp_ros.domains.tabletop.state.scene import CONTAINERS, Pose
from rtp_ros.llm.settings import Chat, Model, Vllm
from rtp_ros.loop.domain import FIRST_DOMAIN
from rtp_ros.loop.settings import Learning, Planning
from rtp_ros.support import plugins
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import FORMAT, Format, read_yaml, validate
from rtp_ros.support.paths import SHARE, expanded
from rtp_ros.support.schema import Section, setting

SIMULATED: dict[str, Any] = {
    "deployment": "sim",
    "learning": {"wait": True},
    "safety": {"confirm": False},
    "arm": {
        "speed": 0.8,
        "max_drop_m": 0.08,
        # The worlds' fragile and slippery things are made for these forces.
        "gripper": {
            "least_n": 0,
            "effort_offset_n": 0,
            "gentle_n": 8,
            "normal_n": 20,
            "firm_n": 70,
        },
    },
}
"""Where a simulation's defaults differ from the declared ones, which are a robot's."""
_USUAL_NAMES = ("mug", "bottle", "tin can", "carton", "bowl")
_PATHS = ("model.name", "model.adapters", "model.reader", "chat.name", "perception.detector")


class CameraTopics(Section):
    """The `camera` section: an RGB-D camera's topics, and how its depth is read."""

    colour: RosName = "/camera/color/image_raw"
    depth: RosName = "/camera/aligned_depth_to_color/image_raw"
    info: RosName = "/camera/color/camera_info"
    check_alignment: bool = setting(True, "Refuse depth that is not aligned with colour.")
    depth_unit_m: float = setting(
        0.0, "One unit of depth; 0 for millimetres in `16UC1`, and metres in `32FC1`.", ge=0, le=1
    )


class Perception(Section):
    """The `perception` section: where objects come from, and how they are named."""

    source: Literal["camera", "topic", "detections"] = setting(
        "camera", "`topic` takes your own node's `scene`, and `detections` your detector's boxes."
    )
    learned: bool = setting(
        False,
        "Outline and name things with learned models. Otherwise depth and colour alone are used.",
    )
    guess: bool = setting(
        False,
        "With `learned`, take the likeliest thing for one that an instruction says is there.",
    )
    topic: RosName = setting("/detector/detections", "Your detector's `Detection3DArray`.")
    classes: dict[str, str] = setting({}, "A name for each of its class ids that is not one.")
    least_score: float = setting(0.0, "Its boxes with a lower score are only obstacles.", ge=0)
    detector: str = setting("", "An OWL-ViT model on Hugging Face, to give everyday names.")
    names: tuple[str, ...] = setting(
        _USUAL_NAMES,
        "Your names for things. Learned perception prefers them; `detector` knows no others.",
        min_length=1,
    )
    confidence: float = setting(0.05, "The least score of a name that is used.", gt=0, lt=1)

    @property
    def own_names(self) -> tuple[str, ...]:
        """The names that the config lists, or none if `names` is left at its default."""
        return () if self.names == _USUAL_NAMES else self.names


class Safety(Section):
    """The `safety` section: confirmation, dry runs, watchdogs and the arm's allowed space."""

    confirm: bool = setting(True, "Wait for an operator to confirm each motion.")
    confirm_s: float = setting(300.0, "How long to wait for that.", ge=1, le=86_400)
    dry_run: bool = setting(False, "Plan and show every goal, but never move.")
    stale_s: float = setting(1.0, "Age at which joint states stop the arm.", ge=0.05, le=5)
    watch: bool = setting(True, "Stop a motion when the depth image shows something in its way.")
    workspace: Region = Region(x=(-2, 2), y=(-2, 2), z=(-2, 2))
    """No moving part of the arm, and nothing that it holds, may leave this."""
    keep_out: tuple[KeepOut, ...] = Field((), max_length=100)


class MoveIt(Section):
    """The `moveit` section: whether and how a running move_group is used."""

    use: Literal["auto", "required", "off"] = setting(
        "auto", "`auto` uses a move_group if one runs; `required` never moves without; or `off`."
    )
    namespace: str = setting(
        "/", "move_group's namespace.", pattern=r"^/?([A-Za-z_][A-Za-z0-9_]*/?)*$"
    )
    publish: bool = setting(True, "Put what is perceived into its planning scene.")
    ignore: tuple[str, ...] = ()
    """Ids of its objects that are no obstacles, with `*` for any text."""


class Records(Section):
    """The `records` section: disk quotas for camera frames, episodes and logs."""

    frames_mb: float = setting(
        200.0, "Room for each step's camera frame; the oldest go first. 0 for none.", ge=0, le=1e6
    )
    episodes_mb: float | None = setting(
        None,
        "Room for episodes; the oldest go first. Unset, it is 1000, but a deployment with episodes "
        "of release 0.1 keeps them all.",
        gt=0,
        le=1e9,
    )
    logs_mb: float = setting(100.0, "Room for the nodes' logs under `rtp up`.", ge=0.1, le=1e9)


class Config(Section):
    """A whole config file, validated. Use `load_config` to read one."""

    format: Format
    deployment: str = Field("robot", pattern=r"^\w[\w.-]{0,63}$")
    domain: str = FIRST_DOMAIN
    model: Model = Model()
    vllm: Vllm = Vllm()
    chat: Chat = Chat()
    planning: Planning = Planning()
    learning: Learning = Learning()
    text: TextSettings = TextSettings()
    arm: Arm
    camera: CameraTopics = CameraTopics()
    perception: Perception = Perception()
    safety: Safety = Safety()
    records: Records = Records()
    workcell: Workcell = Workcell()
    home: Home | None = None
    """For an arm on a mobile base. Each room then has the table and compartments of a workcell."""
    skills: tuple[DeclaredSkill, ...] = ()
    observe: Observe | None = None
    goal_check: GoalCheck | None = None
    moveit: MoveIt = MoveIt()

    @model_validator(mode="after")
    def _has_usable_skills(self) -> Self:
        check_actions(self.skills, self.text.max_actions)
        for key in ("observe", "goal_check"):
            if getattr(self, key) and self.domain == FIRST_DOMAIN:
                raise ValueError(f"{key}: the table-top has its camera; add `domain: skills`")
        return self

    @model_validator(mode="after")
    def _has_its_models(self) -> Self:
        if self.domain not in (known := plugins.names(plugins.DOMAINS)):
            raise ValueError(f"domain: {self.domain!r} is not {', '.join(known)}")
        if self.model.backend not in (known := plugins.names(plugins.BACKENDS)):
            raise ValueError(f"model.backend: {self.model.backend!r} is not {', '.join(known)}")
        if self.uses_chat and not self.chat.name:
            raise ValueError("chat.name: name the model that is to propose, critique or judge")
        if self.chat.reads and not (self.chat.url and self.chat.name):
            raise ValueError(
                "chat.reads: only a hosted model can read; give chat.url and chat.name"
            )
        if self.chat.vision and not self.uses_chat:
            how = "set model.backend to chat, or chat.critiques or chat.judges to true"
            raise ValueError(f"chat.vision: no model would see the image; {how}")
        return self

    @model_validator(mode="after")
    def _sees_all_that_it_guesses_among(self) -> Self:
        if self.perception.guess and self.home:
            raise ValueError("perception.guess: in a home, the thing may be in another room")
        return self

    @model_validator(mode="after")
    def _can_share_its_learner(self) -> Self:
        if shared := self.learning.shared:
            if not re.fullmatch(r"/|(/[A-Za-z_][A-Za-z0-9_]*)+", shared):
                raise ValueError(f"learning.shared: {shared!r} is no namespace, such as /rtp")
            if self.learning.scope == "episode":
                why = "one robot's new episode would reset every robot's adapters"
                raise ValueError(f"learning.shared: with `scope: episode`, {why}")
        return self

    @property
    def uses_chat(self) -> bool:
        """Whether a chat model proposes, critiques or judges."""
        return self.model.backend == "chat" or self.chat.critiques or self.chat.judges

    @property
    def is_measured(self) -> bool:
        """Whether it describes any compartment, drawer or home."""
        return bool(self.workcell.compartments or self.workcell.drawers or self.home)

    @property
    def has_places(self) -> bool:
        """Whether there is anywhere to put things: measured, or for perception to find."""
        labelled = any(label.shape in CONTAINERS for label in self.workcell.labels)
        finds = (self.perception.learned or labelled) and self.perception.source == "camera"
        return self.is_measured or bool(self.workcell.drawers) or finds

    def workcell_at(self, room: str, base_pose: Pose | None = None) -> Workcell:
        """Returns a room's workcell as `Home.workcell` does or, outside a home, the only one."""
        return self.home.workcell(self.workcell, room, base_pose) if self.home else self.workcell

    def changed(self, **sections: Any) -> Config:
        """A validated copy. A dictionary changes only the keys that it names."""
        return validate(Config, _merged(self.model_dump(), sections), "settings")


def load_config(path: Path | None = None, simulated: bool = True) -> Config:
    """Reads a config file. Its `arm` section amends the profile that it names."""
    data = _read(path) if path else {"format": FORMAT}
    arm = data.get("arm")
    name = arm.pop("profile", "panda") if isinstance(arm, dict) else "panda"
    # Only the table-top has a simulation.
    simulated = simulated and data.get("domain", FIRST_DOMAIN) == FIRST_DOMAIN
    defaults = _merged({"arm": _profile(name, path)}, SIMULATED if simulated else {})
    return validate(Config, _merged(defaults, data), path or "the default config")


def _read(path: Path) -> dict[str, Any]:
    """Reads a config file, and makes absolute the paths of the files and folders beside it."""
    data = read_yaml(path)
    for name, key in (dotted.split(".") for dotted in _PATHS):
        section = data.get(name)
        if isinstance(section, dict) and isinstance(value := section.get(key), str) and value:
            beside = path.parent / expanded(value, f"{path}: {name}.{key}")
            if os.path.isdir(beside):  # Path.is_dir raises for a name that is too long
                section[key] = os.path.realpath(beside)
    if isinstance(arm := data.get("arm"), dict):
        _locate_descriptions(arm, path)
    return data


def _locate_descriptions(arm: dict[str, Any], path: Path) -> None:
    def located(value: object, key: str) -> object:
        if not (isinstance(value, str) and value) or "://" in value or value.startswith(FROM_TOPIC):
            return value
        return os.path.realpath(path.parent / expanded(value, f"{path}: {key}"))

    for key, section in (("arm.urdf", arm), ("arm.gripper.urdf", arm.get("gripper"))):
        if isinstance(section, dict) and "urdf" in section:
            section["urdf"] = located(section["urdf"], key)
    if (folders := arm.get("package_path")) is not None:
        folders = folders if isinstance(folders, list) else [folders]
        arm["package_path"] = [located(folder, "arm.package_path") for folder in folders]


def _profile(name: object, path: Path | None) -> dict[str, Any]:
    shipped = {file.stem: file for file in sorted((SHARE / "config" / "arms").glob("*.yaml"))}
    if name == "none":
        return {}
    if path and str(name).endswith((".yaml", ".yml")):
        file = path.parent / expanded(str(name), f"{path}: arm.profile")
    elif (file := shipped.get(str(name), Path())) == Path():
        known = ", ".join(shipped)
        raise UsageError(f"{path}: arm.profile: {name!r} is not {known}, none or a YAML file")
    data = _read(file)
    if isinstance(arm := data.get("arm"), dict) and arm.get("profile") == "none":
        del arm["profile"]  # a profile may say this, so that it can serve as a whole config too
    return validate(_ProfileFile, data, file).arm.model_dump(exclude_unset=True)


class _ProfileFile(Section):
    format: Format
    arm: Arm


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_sections else value
    return merged
