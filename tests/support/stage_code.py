"""Reads from the source which files and params a stage uses."""

import ast
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src"
PIPELINES = (ROOT / "dvc.yaml", ROOT / "experiments/dvc.yaml")


def module_file(module):
    base = SOURCE.joinpath(*module.split("."))
    return next((path for path in (base.with_suffix(".py"), base / "__init__.py") if path.is_file()), None)


def nodes_that_run(node):
    yield node
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    for child in ast.iter_child_nodes(node):
        yield from nodes_that_run(child)


@cache
def imports_and_calls(path):
    nodes = nodes_that_run(ast.parse(path.read_text(encoding="utf-8")))
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom | ast.Call)]


@cache
def has_code(path):
    """A bare docstring changes no result, and DVC rewrites every dependency in its lock file after each stage."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    return len(tree.body) > (ast.get_docstring(tree) is not None)


def code_under(path):
    return set(filter(has_code, path.rglob("*.py") if path.is_dir() else [path]))


def code_of(module):
    """Each file of our code that the module imports, directly or not and inside functions too, with what it calls."""
    found, waiting = {}, [module]
    while waiting:
        name = waiting.pop()
        path = module_file(name)
        if path is None or path in found:
            continue
        found[path] = imports_and_calls(path)
        waiting += [name.rpartition(".")[0]] if "." in name else []
        for node in found[path]:
            if isinstance(node, ast.Import):
                waiting += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                waiting += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return {path: nodes for path, nodes in found.items() if has_code(path)}


def params_of(module):
    """The keys of all the `param("key", ...)` calls in the module's code."""
    return {
        node.args[0].value
        for nodes in code_of(module).values()
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "param"
    }


def shortest_deps(module):
    """The module's files as dvc.yaml lists them: a package that is used whole stands as its folder."""
    files = set(code_of(module))
    whole = {path.parent for path in files if code_under(path.parent) <= files}
    deps = {next((folder for folder in reversed(path.parents) if folder in whole), path) for path in files}
    return sorted(dep.relative_to(ROOT).as_posix() for dep in deps)
