"""Ways to change a JSON document in place, wherever a key stands in it."""

from collections.abc import Callable

from a2a_interop._wire.lenient import Json

Edit = Callable[[Json], object]


def objects_in(value: object) -> list[Json]:
    """`value` and every object within it."""
    if isinstance(value, dict):
        return [value, *objects_in(list(value.values()))]
    return [each for item in value for each in objects_in(item)] if isinstance(value, list) else []


def wherever(key: str, edit: Edit) -> Edit:
    """Applies `edit` to each object that has `key`, at any depth."""
    return lambda result: [edit(each) for each in objects_in(result) if key in each]


def without(key: str) -> Edit:
    return wherever(key, lambda holder: holder.pop(key))


def setting(key: str, value: object) -> Edit:
    return wherever(key, lambda holder: holder.update({key: value}))
