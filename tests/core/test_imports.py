"""import-linter orders the packages; this looks at single modules, late imports included."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_by_any_way():
    graph = grimp.build_graph("pytest_specgate", "specgate_analyzers", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a circle raises CycleError
    assert order.index("specgate_analyzers.verdict.conclusion") < order.index(
        "pytest_specgate.plugin"
    )
