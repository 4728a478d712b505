"""A config file: the model, the method's settings, the arm, the camera and the workcell."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Self

from pydantic import Field, PositiveFloat, model_validator

from rtp_ros.core.actions import Grip
from rtp_ros.core.errors import UsageError
from rtp_ros.core.settings import Learning, Model, Planning, Section, setting
from rtp_ros.files import FORMAT, Format, read_yaml, validate
from rtp_ros.paths import SHARE
from rtp_ros.workcell import Workcell


class Gripper(Section):
    joints: tuple[str, str]
    """The two sliding fingers. The opening is the sum of their positions."""
    action: str
    gentle_n: PositiveFloat
    normal_n: PositiveFloat
    firm_n: PositiveFloat

    def force(self, grip: Grip) -> float:
        return dict(zip(Grip, (self.gentle_n, self.normal_n, self.firm_n), strict=True))[grip]


class Arm(Section):
    urdf: str
    base_frame: str
    tool_frame: str
    """Between the finger pads, with z out of the hand and y along the fingers' travel."""
    joints: tuple[str, ...]
    max_acceleration: tuple[PositiveFloat, ...]
    look_pose: tuple[float, ...]
    """Joint positions at which the arm hides nothing from the camera."""
    trajectory_action: str
    joint_states: str
    gripper: Gripper
    speed: float = setting(0.8, "Share of the joints' limits that is used.", ge=0.01, le=1)
    contact_n: float = setting(8.0, "Force at which a guarded descent stops.", ge=1, le=100)
    max_drop_m: float = setting(0.08, "Highest release when the hand cannot go lower.", ge=0, le=1)

    @model_validator(mode="after")
    def _one_value_for_each_joint(self) -> Self:
        for key in ("max_acceleration", "look_pose"):
            if len(getattr(self, key)) != len(self.joints):
                raise ValueError(f"{key} needs {len(self.joints)} values, one for each joint")
        return self


class CameraTopics(Section):
    colour: str = "camera/color/image_raw"
    depth: str = "camera/aligned_depth_to_color/image_raw"
    info: str = "camera/color/camera_info"


class Config(Section):
    format: Format
    deployment: str = Field("sim", pattern=r"^\w[\w.-]{0,63}$")
    model: Model = Model()
    planning: Planning = Planning()
    learning: Learning = Learning()
    arm: Arm
    camera: CameraTopics = CameraTopics()
    workcell: Workcell = Workcell()

    def changed(self, **sections: Any) -> Config:
        """A validated copy. A dictionary changes only the keys that it names."""
        return validate(Config, _merged(self.model_dump(), sections), "settings")


def load_config(path: Path | None = None) -> Config:
    """Reads a config file. Its `arm` section amends the profile that it names."""
    data: dict[str, Any] = read_yaml(path) if path else {"format": FORMAT}
    arm = data.get("arm", {})
    if isinstance(arm, dict):
        data["arm"] = _merged(_profile(arm.pop("profile", "panda"), path), arm)
    config = validate(Config, data, path or "the default config")
    if path is None:
        return config
    beside_file = {
        key: str(folder.resolve())
        for key in ("name", "adapters")
        if (value := getattr(config.model, key))
        and (folder := path.parent / Path(value).expanduser()).is_dir()
    }
    return config.changed(model=beside_file)


def _profile(name: object, path: Path | None) -> dict[str, Any]:
    profiles = {file.stem: file for file in sorted((SHARE / "config" / "arms").glob("*.yaml"))}
    if str(name) not in profiles:
        raise UsageError(f"{path}: arm.profile: {name!r} is not one of {', '.join(profiles)}")
    return dict(read_yaml(profiles[str(name)])["arm"])


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_sections else value
    return merged
