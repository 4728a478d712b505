"""Finds the objects that a phrase describes, and refuses what is absent or ambiguous."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rtp_ros.domains.tabletop.instructions import lexicon, sizes
from rtp_ros.domains.tabletop.instructions.descriptions import Description, given_name, name_parts
from rtp_ros.domains.tabletop.state.scene import Scene, SceneObject
from rtp_ros.support.errors import ErrorCode, TaskError


@dataclass(frozen=True)
class Context:
    """What the rest of the instruction tells about a description."""

    taken: Collection[SceneObject] = ()
    """Objects that other clauses are about: not "the others"."""
    previous: Sequence[SceneObject] = ()
    """Objects that were just spoken of: "it", and the kind meant by "the blue one"."""
    unsettled: Collection[SceneObject] = ()
    """Objects that the clause would move: "take the box out" means one that is in."""


def matching(description: Description, among: Sequence[SceneObject]) -> list[SceneObject]:
    """Every object that has the colour, the nouns and the number."""
    if description.whole or description.sought:
        named = [item for item in among if name_parts(item)[0] == description.nouns]
        return [item for item in named if description.index in (None, name_parts(item)[1])]
    found = [
        item
        for item in among
        if not description.unknown
        and (item.name not in description.containers or {*description.nouns} & {*given_name(item)})
        and (description.colour in ("", item.colour) or description.colour in given_name(item))
        and all(_answers_to(item, noun) for noun in description.nouns)
        and description.index in (None, name_parts(item)[1])
    ]
    # "The cans" are any cylinders, unless something is really named "can".
    loose = {noun for noun in description.nouns if lexicon.SHAPE_NOUNS.get(noun) != noun}
    return [item for item in found if loose <= set(given_name(item))] or found


def find_things(
    description: Description, among: Sequence[SceneObject], scene: Scene, context: Context
) -> list[SceneObject]:
    """Empty only for words such as "the rest", when nothing is left."""
    found = matching(description, among)
    if not found:
        said = set(description.words) - lexicon.DETERMINERS
        if places := [s.name for s in scene.containers if said and said <= set(s.name.split())]:
            raise not_grounded(f"the {places[0]} is a place for things, and is not moved", scene)
        raise not_grounded(f"no {str(description)!r} is in view", scene)
    if description.other:
        found = [item for item in found if item not in context.taken]
    if description.size:
        if description.plural and description.count is None:
            raise not_grounded(f"it is unclear which are meant by {str(description)!r}", scene)
        found = sizes.most(description.size, found, description.count or 1)
    if description.plural:
        if description.count in (None, len(found)):
            return found
        unsettled = [item for item in found if item in context.unsettled]
        if len(unsettled) == description.count:
            return unsettled
        raise not_grounded(f"{len(found)} objects fit {str(description)!r}", scene)
    if description.vague and not description.other and description.count is None:
        if context.previous and not description.has_head:
            return list(context.previous)
        if scene.held in found and not {"them", "those", "these"} & set(description.words):
            return [scene.held]
    found = _narrow(description, found, context)
    if len(found) != 1:
        options = " or ".join(item.name for item in found) or "nothing"
        problem = f"{str(description)!r} could mean {options}"
        if twins := [item.name for item in found if scene.find(f"{item.name} 2") in found]:
            problem += f" (for the first, say '{twins[0]} 1')"
        raise not_grounded(problem, scene)
    return found


def not_grounded(problem: str, scene: Scene) -> TaskError:
    names = ", ".join(item.name for item in scene.objects) or "nothing"
    return TaskError(ErrorCode.NOT_GROUNDED, f"{problem}; there is: {names}")


def _answers_to(item: SceneObject, noun: str) -> bool:
    return noun in given_name(item) or lexicon.SHAPE_NOUNS.get(noun) == item.shape


def _narrow(
    description: Description, found: list[SceneObject], context: Context
) -> list[SceneObject]:
    """Applies, in turn, each reason that a listener would have to prefer some candidates."""
    if description.vague or description.size or description.count:
        return found
    said = [description.colour, *description.nouns] if description.colour else description.nouns
    found = [item for item in found if name_parts(item)[0] == said] or found
    if not description.nouns and len(shapes := {item.shape for item in context.previous}) == 1:
        found = [item for item in found if item.shape in shapes] or found
    if len({tuple(name_parts(item)[0]) for item in found}) == 1:
        # Beside "red box 2", a plain "red box" is its twin.
        found = [item for item in found if item not in context.taken] or found
    return [item for item in found if item in context.unsettled] or found
