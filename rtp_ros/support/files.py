"""The YAML files that people read and write. Every error names the file, the key and the cause."""

from __future__ import annotations

import contextlib
import difflib
import itertools
import os
import re
import typing
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pydantic
import yaml

from rtp_ros.support.errors import UsageError
from rtp_ros.support.text import decoded

FORMAT = 1
MAX_BYTES = 1_000_000
MAX_VALUES = 50_000
"""Counted with aliases expanded."""

_SPELLINGS = {"color": "colour"}
_SPACES = dict.fromkeys(map(ord, "\xa0\u2002\u2003\u2009\u202f\u3000"), " ")
"""Unusual spaces come with pasted text and with other keyboards, and YAML takes them for
letters."""
_IN_CURLY_QUOTES = re.compile(
    "[\u201c\u201d\u201e]([^\u201c\u201d]*)[\u201c\u201d]|\u2018([^\u2018]*)\u2019"
)
_WHOLE_NUMBER = r"[-+]?\d+"
_DECIMAL_COMMA = "write a decimal point, not a comma"

Schema = TypeVar("Schema", bound=pydantic.BaseModel)


def _check_format(version: int) -> int:
    if version != FORMAT:
        raise ValueError(f"this release reads format {FORMAT}, not {version}")
    return version


Format = Annotated[int, pydantic.AfterValidator(_check_format)]


def read_yaml(path: Path, lists: tuple[str, ...] = ()) -> dict[str, Any]:
    """Reads a file's mapping, with every scalar left as text for a schema to interpret.

    YAML's own guesses would read `1e-3` as a string, and a compartment named `no` as False. `lists`
    are top-level keys whose last entry may have been deleted, leaving no value.
    """
    with _reading(path):
        if not isinstance(root := _root(path), yaml.MappingNode):
            raise UsageError(f"{path}: expected keys and values, starting with 'format: {FORMAT}'")
        empty = yaml.SequenceNode("", [])
        root.value = [
            (k, empty if k.value in lists and v.value == "" else v) for k, v in root.value
        ]
        return dict(_plain(root, path, "", _Budget()))


def read_yaml_list(path: Path) -> list[Any]:
    """Like `read_yaml`, for somebody else's file whose top level is a list."""
    with _reading(path):
        if not isinstance(root := _root(path), yaml.SequenceNode):
            raise UsageError(f"{path}: expected a list, with '- ' before each entry")
        return list(_plain(root, path, "", _Budget()))


def _root(path: Path) -> yaml.Node | None:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path}: the file is larger than {MAX_BYTES} bytes")
    text = decoded(content, path).translate(_SPACES)

    def refusal(found: re.Match[str], why: str) -> UsageError:
        line = text.count("\n", 0, found.start()) + 1
        return UsageError(f"{path}: line {line}: {why}")

    if found := yaml.reader.Reader.NON_PRINTABLE.search(text):
        raise refusal(found, f"delete the control character {found[0]!r}")
    if (found := re.search(r"(?m)^\t[ \t]*[^\s#]", text)) and re.search(r"(?m)^ +[^\s#]", text):
        raise refusal(found, "it is indented with a tab, and others with spaces; use spaces")
    return yaml.compose(text.expandtabs(4), Loader=yaml.BaseLoader)  # YAML refuses most tabs


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{path}: line {line}: not valid YAML: {error.problem}") from error
    except (ValueError, OverflowError) as error:  # such as an escape beyond Unicode's end
        raise UsageError(f"{path}: not valid YAML: {error}") from error
    except RecursionError as error:
        raise UsageError(f"{path}: it is nested too deeply, or an alias holds itself") from error


class _Dumper(yaml.SafeDumper):
    """Writes a list of numbers on one line, as people do."""

    def represent_scalar(self, tag: str, value: Any, style: Any = None) -> Any:
        """Quotes any text that reading would normalise, or it might parse as YAML syntax."""
        is_changed = value.translate(_SPACES) != value or _IN_CURLY_QUOTES.fullmatch(value)
        return super().represent_scalar(tag, value, '"' if is_changed else style)

    def represent_sequence(self, tag: str, sequence: Any, flow_style: Any = None) -> Any:
        numbers = all(isinstance(item, float) for item in sequence)
        return super().represent_sequence(tag, sequence, numbers)


def write_yaml(path: Path, comment: str, data: dict[str, Any]) -> None:
    """Writes a file atomically, with its `format`, and `comment` on top for whoever opens it."""
    header = "".join(f"# {line}".rstrip() + "\n" for line in comment.splitlines())
    body = yaml.dump(
        {"format": FORMAT, **data}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=200
    )
    write_whole(path, (header + body).encode())


def write_whole(path: Path, content: bytes) -> None:
    """Writes a file atomically: a kill or a full disk leaves the old one or the new one."""
    partial = path.parent / f".{path.name}.{os.getpid()}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise UsageError(f"{path}: {error.strerror}") from error


@dataclass
class _Budget:
    """What a file may still expand to. Aliases multiply long texts as well as values."""

    values: int = MAX_VALUES
    characters: int = 10 * MAX_BYTES

    def spend(self, path: Path, values: int, characters: int) -> None:
        self.values -= values
        self.characters -= characters
        if self.values < 0:
            raise UsageError(f"{path}: it holds more than {MAX_VALUES} values")
        if self.characters < 0:
            raise UsageError(f"{path}: it holds too much text once its aliases are expanded")


def _plain(node: yaml.Node, path: Path, key: str, budget: _Budget) -> Any:
    budget.spend(path, 1, len(key) + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0))
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, path, f"{key}[{at}]", budget) for at, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        merged, own = {}, {}
        _check_commas(node, path, key)
        for name_node, value_node in node.value:
            if not isinstance(name_node, yaml.ScalarNode):
                line = name_node.start_mark.line + 1
                raise UsageError(f"{path}: line {line}: a key must be a word, not a list or a map")
            name = _SPELLINGS.get(name_node.value, name_node.value)
            inner = f"{key}.{name}".lstrip(".")
            value = _plain(value_node, path, inner, budget)
            if name == "<<" and isinstance(value, dict):
                merged.update(value)
            elif name in own:
                raise UsageError(f"{path}: {inner}: the key is given twice")
            else:
                own[name] = value
        return merged | own
    if node.value in ("", "~", "null") and not getattr(node, "style", None):
        raise UsageError(f"{path}: {key}: the key has no value")
    if re.search("[\0\ud800-\udfff]", text := node.value):  # which no path or message can hold
        raise UsageError(f"{path}: {key}: {text!r:.60} has an escape that stands for no letter")
    if not getattr(node, "style", None) and (quoted := _IN_CURLY_QUOTES.fullmatch(text)):
        text = quoted[1] or quoted[2] or ""  # an editor has curled the quotes
    return unicodedata.normalize("NFC", text)  # macOS writes an accent as a letter of its own


def _check_commas(node: yaml.MappingNode, path: Path, key: str) -> None:
    """Raises a `UsageError` where a comma between braces has cut a value in two.

    The rest of the value then reads as a key with no colon.
    """
    for (name, value), (rest, nothing) in itertools.pairwise(node.value if node.flow_style else ()):
        parts = name.value, value.value, rest.value
        has_colon = nothing.end_mark.index > rest.end_mark.index
        if not has_colon and all(isinstance(part, str) for part in parts):
            is_number = re.fullmatch(_WHOLE_NUMBER, value.value) and rest.value[:1].isdecimal()
            remedy = _DECIMAL_COMMA if is_number else "give that a value, or put both in quotes"
            where = f"{key}.{name.value}".lstrip(".")
            cause = f"a comma parts {value.value!r:.40} from {rest.value!r:.40}"
            raise UsageError(f"{path}: {where}: {cause}; {remedy}")


def validate(schema: type[Schema], data: dict[str, Any], path: Path | str) -> Schema:
    """Returns the data as a `schema`, or raises a `UsageError` with file, key and cause."""
    try:
        return schema.model_validate(data)
    except pydantic.ValidationError as error:
        # One error is reported: a wrong format first, since it explains all others, and then a
        # misspelt key, since it explains a missing one.
        first = min(
            error.errors(), key=lambda e: (e["loc"] != ("format",), e["type"] != "extra_forbidden")
        )
        parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        key = "".join(parts).lstrip(".")
        cause = _cause(schema, first) + (f"; {_DECIMAL_COMMA}" if _has_decimal_comma(first) else "")
        raise UsageError(f"{path}: {key + ': ' if key else ''}{cause}") from error


def _has_decimal_comma(error: Any) -> bool:
    """Whether a number was refused for one, or a list of numbers that one has made too long."""
    found = error["input"]
    if error["type"] == "float_parsing":
        return bool(re.fullmatch(rf"{_WHOLE_NUMBER},\d+", found))
    is_too_long = error["type"] == "too_long" or "three numbers" in error["msg"]
    if not (is_too_long and isinstance(found, list) and len(found) > 2):
        return False
    are_whole = all(re.fullmatch(_WHOLE_NUMBER, str(one)) for one in found)
    pairs = itertools.pairwise(found)
    return are_whole and any(a in ("0", "-0") and b not in ("0", "1") for a, b in pairs)


def _cause(schema: type[pydantic.BaseModel], error: Any) -> str:
    if error["type"] == "extra_forbidden":
        known = _keys_at(schema, error["loc"][:-1])
        close = difflib.get_close_matches(str(error["loc"][-1]), known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"expected {', '.join(known)}"
        return f"unknown key; {hint}"
    if error["type"] == "missing":
        return "this is required"
    if error["type"] == "value_error":
        return re.sub(r"('[^']{80})[^']{200,}'", r"\1...'", str(error["ctx"]["error"]))
    if error["type"] == "model_type":
        return f"expected keys and values, not {error['input']!r:.60}"
    return f"{error['msg'][0].lower()}{error['msg'][1:]}; found {error['input']!r:.60}"


def _keys_at(schema: type[pydantic.BaseModel], location: tuple[str | int, ...]) -> list[str]:
    for part in location:
        if isinstance(part, str):
            inner = schema.model_fields[part].annotation
            while typing.get_args(inner):
                inner = typing.get_args(inner)[0]
            schema = typing.cast(type[pydantic.BaseModel], inner)
    return [field.alias or name for name, field in schema.model_fields.items()]
