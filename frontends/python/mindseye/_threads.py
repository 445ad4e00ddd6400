"""What happens when two threads use one object."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)


def _explaining(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def explained(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except RuntimeError as error:
            if str(error) not in ("Already borrowed", "Already mutably borrowed"):
                raise
            raise RuntimeError(
                f"`{method.__qualname__}` needs an object that another thread is using. Each serves one thread at a time, and a "
                "world cannot change while eyes look at it; give each thread its own, or share a lock"
            ) from None

    return explained


def one_thread_at_a_time(cls: _Class) -> _Class:
    """The native part refuses a second thread in Rust's words. This has a class's methods and properties say it plainly."""
    for name, member in list(vars(cls).items()):
        if inspect.isfunction(member) and (name.startswith("__") or not name.startswith("_")):
            setattr(cls, name, _explaining(member))
        elif isinstance(member, property) and member.fget:
            setattr(cls, name, member.getter(_explaining(member.fget)))
    return cls
