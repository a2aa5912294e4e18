"""The named tuples that samples and batches are."""

from collections import namedtuple
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, cast


# One class for each set of names, or jax.jit would trace again for every loader.
@cache
def maker(kind: str, names: tuple[str, ...]) -> Callable[[Iterable[Any]], Any]:
    """A name that cannot be an attribute becomes _0, _1 and so on."""
    made = cast(Any, namedtuple)(kind, names, rename=True, module="stoker")
    made.__reduce__ = lambda self: (unpickle, (kind, names, tuple(self)))
    return partial(tuple.__new__, made)


def dict_maker(names: tuple[str, ...]) -> Callable[[Iterable[Any]], Any]:
    return lambda values: dict(zip(names, values, strict=True))


# Users' pickles name this function, so it must stay where it is.
def unpickle(kind: str, names: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return maker(kind, names)(values)
