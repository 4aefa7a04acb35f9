"""Fits pip to the sandbox. importlib shows `adapt` each of pip's modules, so this outlives an upgrade of pip.

- An origin that is not granted is not tried again, and the bundled wheels stand in for a refused index.
- Wheels for Linux are the last choice, since many work without their compiled parts. The others are refused.
- A package that works only if it is linked into the interpreter has no version but that one.
"""

import re
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from importlib.metadata import distributions
from types import ModuleType
from typing import Any

from _unavailable import SCIENCE_BUILD
from _wheels import needs_native_code

# pip has no API, so all that comes from it is `Any`.
type Function = Callable[..., Any]

_BUNDLED_INDEX = "file:///usr/share/python-wheels/index.html"
_PYPI = ("https://pypi.org", "https://files.pythonhosted.org")
_LINUX = [f"manylinux{it}_x86_64" for it in (*(f"_2_{minor}" for minor in range(42, 4, -1)), 2014, 2010, 1)]
_LINKED = "/usr/lib/python3.13/linked-packages"
_SCIENCE = {"contourpy", "kiwisolver", "matplotlib", "numpy", "pandas", "pillow"}
_NEVER_PURE = {"pydantic-core", "rpds-py", *_SCIENCE}

_wrappers: dict[str, tuple[str, Function]] = {}
_index_refusals: list[str] = []


def adapt(name: str, module: ModuleType) -> None:
    """Wrap what we wrap in a module that has just been loaded. A pip that lacks it is left as it is."""
    if name not in _wrappers:
        return
    path, wrapper = _wrappers[name]
    class_name, _, attribute = path.rpartition(".")
    owner = getattr(module, class_name, None) if class_name else module
    if original := getattr(owner, attribute, None):
        setattr(
            owner, attribute, wraps(original)(lambda *args, **options: wrapper(original, *args, **options))
        )


def _around(module: str, path: str) -> Callable[[Function], None]:
    """Register a function to be called in place of pip's, which becomes its first argument."""
    return lambda wrapper: _wrappers.update({f"pip.{module}": (path, wrapper)})


def _internal(module: str) -> Any:
    return import_module(f"pip._internal.{module}")


@_around("_vendor.urllib3.util.retry", "Retry.increment")
def _give_up_if_refused(increment: Function, *args: Any, **options: Any) -> Any:
    if not (refusal := re.search(r"--allow-net (\S+) would allow", str(options.get("error")))):
        return increment(*args, **options)
    host, grant = options["_pool"].host, refusal[1]
    if f"https://{host}" in _PYPI and host in grant:
        grant = ",".join(_PYPI)
    error = _internal("exceptions").InstallationError(
        f"This sandbox may not reach {host}; wentle's flag --allow-net {grant} would allow it."
    )
    error.is_refusal = True
    raise error


@_around("_internal.index.collector", "LinkCollector.fetch_response")
def _fall_back_on_bundled_wheels(
    fetch: Function, collector: Any, link: Any, *args: Any, **options: Any
) -> Any:
    try:
        return fetch(collector, link, *args, **options)
    except Exception as error:
        if not hasattr(error, "is_refusal"):
            raise
        if str(error) not in _index_refusals:
            _index_refusals.append(str(error))
            _internal("index.collector").logger.warning("%s Looking among the bundled wheels.", error)
    return fetch(collector, type(link)(_BUNDLED_INDEX), *args, **options)


@_around("_internal.index.package_finder", "PackageFinder.find_all_candidates")
def _offer_only_what_is_linked(find: Function, finder: Any, name: str) -> Any:
    if _canonical(name) not in _NEVER_PURE or finder.target_python.platforms:
        return find(finder, name)
    if not _linked_version(name):
        raise _internal("exceptions").InstallationError(f"{name} cannot be installed here: {SCIENCE_BUILD}.")
    return []


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _linked_version(name: str) -> str | None:
    return next((it.version for it in distributions(name=name, path=[_LINKED])), None)


@_around("_internal.resolution.resolvelib.factory", "Factory.get_installation_error")
def _name_the_cause(get_error: Function, factory: Any, conflict: Any, *args: Any, **options: Any) -> Any:
    error = get_error(factory, conflict, *args, **options)
    for name in _NEVER_PURE.intersection(it.requirement.project_name for it in conflict.causes):
        version = _linked_version(name)
        return _internal("exceptions").DistributionNotFound(
            f"{error}. {name} {version} is linked into this Python, which can load no other copy."
        )
    if _index_refusals and type(error) is _internal("exceptions").DistributionNotFound:
        return type(error)(" ".join([f"{error}.", *_index_refusals]))
    return error


@_around("_internal.utils.compatibility_tags", "get_supported")
def _accept_linux_wheels(
    get_tags: Function, version: Any = None, platforms: Any = None, **options: Any
) -> Any:
    tags = get_tags(version, platforms, **options)
    if version or platforms:
        return tags
    # The compiled parts are never loaded, so it matters little which Python they are for.
    pythons = [f"3{minor}" for minor in range(13, 7, -1)]
    return list(dict.fromkeys(tags + [tag for it in pythons for tag in get_tags(it, _LINUX, **options)]))


@_around("_internal.resolution.resolvelib.resolver", "Resolver.get_installation_order")
def _refuse_native_code(get_order: Function, resolver: Any, *args: Any, **options: Any) -> Any:
    requirements = get_order(resolver, *args, **options)
    # With --platform they are for another machine.
    if resolver.factory.preparer.finder.target_python.platforms:
        return requirements
    linux = [it for it in requirements if it.is_wheel and "manylinux" in it.link.filename]
    if native := [_describe(it) for it in linux if needs_native_code(it.local_file_path)]:
        raise _internal("exceptions").InstallationError(
            f"{', '.join(native)} cannot work without native code, which this sandbox cannot load. "
            "Only pure Python packages, and those with a pure fallback, can be installed."
        )
    return requirements


def _describe(requirement: Any) -> str:
    dependent = getattr(requirement.comes_from, "name", None)
    name = f"{requirement.name} {requirement.metadata['version']}"
    return f"{name} (needed by {dependent})" if dependent else name
