"""A Gymnasium environment with a hidden rule over kinds of things.

./rtp bench gym examples.sorting_env:Sorting-v0 --episodes 40

Each kind of thing has a shelf of its own, and the robot is not told which. No thing comes twice
until all have come, so the rule can only be learned from what the things are.
"""

import gymnasium

KINDS = {
    "vegetables": "carrot, onion, potato, cabbage, leek, turnip, cucumber, radish, beetroot, "
    "pumpkin, cauliflower, lettuce, parsnip, zucchini, eggplant",
    "footwear": "boot, sandal, slipper, sneaker, loafer, clog, moccasin, high heel, trainer shoe, "
    "flip-flop, rain boot, ballet shoe, ski boot, brogue, espadrille",
    "stationery": "pencil, eraser, stapler, notebook, ruler, crayon, fountain pen, paper clip, "
    "highlighter, binder, marker, notepad, ballpoint, pencil sharpener, glue stick",
}
SHELVES = ("top", "middle", "bottom")


class Sorting(gymnasium.Env):
    """One thing an episode. A seeded reset draws the rule, and later resets keep it."""

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        if seed is not None or not hasattr(self, "rule"):
            self.rule = dict(zip(KINDS, self.np_random.permutation(SHELVES), strict=True))
            self.queue = []
        if not self.queue:
            self.queue = [(name, kind) for kind in KINDS for name in KINDS[kind].split(", ")]
            self.np_random.shuffle(self.queue)
        self.thing, kind = self.queue.pop()
        self.right = f"put the {self.thing} on the {self.rule[kind]} shelf"
        return f"A {self.thing} has arrived at the hatch.", self.info(False)

    def step(self, action):
        if action == self.right:
            return f"The {self.thing} is stored.", 1.0, True, False, self.info(True)
        return f"The shelf hands the {self.thing} back.", -1.0, False, False, self.info(False)

    def info(self, success):
        return {
            "task": "Store the delivery in the right place.",
            "actions": [f"put the {self.thing} on the {shelf} shelf" for shelf in SHELVES],
            "is_success": success,
        }


gymnasium.register("Sorting-v0", entry_point=Sorting, max_episode_steps=6)
