"""OS::Heat::RandomString: a secret that is generated once, and again when a property changes."""

import secrets
import string
from collections.abc import Iterable

from stoker.model.diagnostics import PropertyIssue
from stoker.model.instance import Instance
from stoker.model.resource import Context
from stoker.model.values import Properties, Secret, Value, is_known
from stoker.resources.import_hooks import ImportHooks

_CLASSES = {
    "lettersdigits": string.ascii_letters + string.digits,
    "letters": string.ascii_letters,
    "lowercase": string.ascii_lowercase,
    "uppercase": string.ascii_uppercase,
    "digits": string.digits,
    "hexdigits": string.digits + "ABCDEF",
    "octdigits": string.octdigits,
}


class RandomString(ImportHooks):
    is_self_contained = True
    generates_values = True
    attributes_in_data = True

    def normalise(self, properties: Properties) -> Properties:
        sequence, classes = properties["sequence"], properties["character_classes"]
        if not sequence:
            return properties
        if not isinstance(classes, list) or classes == [{"class": "lettersdigits", "min": 1}]:
            classes = []
        classes = [*classes, {"class": sequence, "min": 1}]
        return {**properties, "sequence": None, "character_classes": classes}

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if not is_known({**properties, "salt": None}):
            return
        alphabets = _alphabets(properties)
        required = sum(least for _, least in alphabets)
        if required > properties["length"]:
            yield PropertyIssue(
                f"the length is less than the {required} characters that the minimums add up to",
                "length",
            )
        if not all(letters for letters, _ in alphabets):
            yield PropertyIssue(
                "a sequence has no characters to choose from", "character_sequences"
            )

    async def create(self, ctx: Context) -> None:
        if "value" not in ctx.data:
            ctx.data["value"] = _generate(ctx.properties["length"], _alphabets(ctx.properties))
        ctx.identify(ctx.generated_name)

    def reference(self, instance: Instance) -> Value:
        return Secret(instance.data.get("value"))

    async def attribute(self, ctx: Context, name: str) -> Value:
        return ctx.data.get("value") if name == "value" else None


def _alphabets(properties: Properties) -> list[tuple[str, int]]:
    """Each set of characters, and how many must come from it."""
    return [
        *((entry["sequence"], entry["min"]) for entry in properties["character_sequences"] or ()),
        *(
            (_CLASSES[entry["class"]], entry["min"])
            for entry in properties["character_classes"] or ()
        ),
    ] or [(_CLASSES["lettersdigits"], 0)]


def _generate(length: int, alphabets: list[tuple[str, int]]) -> str:
    random = secrets.SystemRandom()
    drawn = [secrets.choice(letters) for letters, least in alphabets for _ in range(least)]
    everything = sorted({letter for letters, _ in alphabets for letter in letters})
    drawn += random.choices(everything, k=length - len(drawn))
    random.shuffle(drawn)
    return "".join(drawn)
