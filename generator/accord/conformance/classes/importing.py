"""Imports the class that `module:Class` or `file.py:Class` names."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from accord.diagnostics import InputError, Position, display_path, problem, suggest
from accord.markup import one_line


@contextmanager
def running_users_code(subject: str) -> Iterator[None]:
    """Sends what the user's code prints to stderr, and turns what it raises into an error.

    Otherwise a `print` would spoil a JSON report, and `sys.exit(0)` would look like a pass.
    """
    path, writes_no_bytecode = list(sys.path), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:
        cause = one_line(f"{type(error).__name__}: {error}")[:500].rstrip(".")
        fix = "Mend that, and run the command again."
        if isinstance(error, ModuleNotFoundError):
            fix = "Run Accord in the service's own environment, from the folder that Python would."
        raise problem(_place(error), f"`{subject}` can't be read: {cause}. {fix}") from None
    finally:
        sys.path[:], sys.dont_write_bytecode = path, writes_no_bytecode


def _place(error: BaseException) -> Position | None:
    """The last line of the user's own code in the error's traceback."""
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno))
    installed = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[2]), "<")
    own = [(file, line) for file, line in lines if not file.startswith(installed)]
    return Position(display_path(Path(own[-1][0])), own[-1][1] or 1) if own else None


def imported(module_name: str, name: str) -> Any:
    importlib.invalidate_caches()
    if module_name.lower().endswith(".py"):
        found: Any = _import_file(Path(module_name))
    else:
        sys.path[:0] = [os.getcwd(), os.path.abspath("src")]
        found = importlib.import_module(module_name)
    for part in name.split("."):
        if not hasattr(found, part):
            own = [key for key, value in vars(found).items() if _is_defined_in(found, value)]
            raise problem(None, f"`{module_name}` has no class `{name}`. {suggest(part, own)}")
        found = getattr(found, part)
    return found


def _is_defined_in(module: Any, value: Any) -> bool:
    return isinstance(value, type) and value.__module__ == getattr(module, "__name__", None)


def _import_file(given: Path) -> ModuleType:
    """Imports a file under its dotted name.

    Its relative imports then work, and other modules that import it get the same module.
    """
    if not given.is_file():
        raise problem(None, f"`{given}` does not exist. Check the path.")
    path, here = Path(os.path.abspath(given)), Path.cwd()
    root = next(folder for folder in path.parents if not (folder / "__init__.py").is_file())
    is_in_package = root != path.parent
    if not is_in_package and here in path.parents:
        root = here / "src" if here / "src" in path.parents else here
    parts = path.with_suffix("").relative_to(root).parts
    name = ".".join(parts[:-1] if path.stem == "__init__" else parts)
    sys.path[:0] = map(str, [root, here] if is_in_package else [root, here, path.parent])
    if is_in_package:
        module = importlib.import_module(name)
        if os.path.samefile(module.__file__ or os.devnull, path):
            return module
    name = f"{name}_of_the_producer" if name in sys.modules else name
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
