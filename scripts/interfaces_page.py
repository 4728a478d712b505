"""Prints docs/interfaces.md, from the settings' declarations and the interface files."""

from collections.abc import Iterator

from pydantic.fields import FieldInfo

from rtp_ros.config.arm import Arm, Gripper
from rtp_ros.config.home import Home
from rtp_ros.config.schema import Config
from rtp_ros.ros.stack import TUNABLE
from rtp_ros.sim.fault_injection import FaultInjection
from rtp_ros.support.paths import SHARE
from rtp_ros.support.schema import Section

HEAD = """# Interfaces and parameters

Generated from the code by `./rtp exec python scripts/interfaces_page.py > docs/interfaces.md`.
The [reference](reference.md) says where each is used.
"""
BOUNDS = {"ge": "from", "gt": "above", "le": "to", "lt": "under"}


def sections() -> dict[str, type[Section]]:
    kinds = {name: field.annotation for name, field in Config.model_fields.items()}
    found = {n: k for n, k in kinds.items() if isinstance(k, type) and issubclass(k, Section)}
    return found | {"arm": Arm, "arm.gripper": Gripper, "home": Home}


def table(title: str, fields: dict[str, FieldInfo]) -> Iterator[str]:
    yield f"## {title}\n\n| Name | Default | Range | Meaning |\n|---|---|---|---|"
    for name, field in fields.items():
        if field.description:
            default = str(field.default).lower() if field.annotation is bool else field.default
            default = "required" if field.is_required() else f"`{default}`".replace("``", "")
            default = "unset" if field.default is None else default
            span = " ".join(
                f"{word} {getattr(bound, key):g}"
                for key, word in BOUNDS.items()
                for bound in field.metadata
                if hasattr(bound, key)
            )
            yield f"| `{name}` | {default} | {span} | {field.description} |"
    yield ""


def page() -> Iterator[str]:
    settings = {
        f"{section}.{key}": field
        for section, kind in sections().items()
        for key, field in kind.model_fields.items()
    }
    yield HEAD
    for node, names in TUNABLE.items():
        yield from table(f"Live parameters of `{node}`", {name: settings[name] for name in names})
    yield from table("Live parameters of `mujoco_bridge`", FaultInjection.model_fields)
    yield from table("Config keys", settings)
    yield "## Public types"
    for kind in ("action", "msg", "srv"):
        for file in sorted(SHARE.glob(f"{kind}/*.{kind}")):
            if not (text := file.read_text()).startswith("# Private"):
                yield f"\n### {kind}/{file.stem}\n\n```\n{text}```"


if __name__ == "__main__":
    print(*page(), sep="\n")
