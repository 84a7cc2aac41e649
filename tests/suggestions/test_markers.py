import ast
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.suggestions.markers import with_markers


def marked(folder, content, ids=("PAY-01",)):
    (folder / "test_pay.py").write_bytes(content)
    tree = SourceTree(folder)
    functions = (n for n in ast.walk(tree.module("test_pay.py")) if hasattr(n, "decorator_list"))
    line = [each.lineno for each in functions if each.name == "test_it"][-1]
    return with_markers(tree, "test_pay.py", {line: ids})


# A line that starts with + is one that the marker brings.
LAYOUTS = {
    "pytest is imported": """
        import pytest
        # why it matters
        +@pytest.mark.spec("PAY-01")
        def test_it( a,b ) :  # odd spacing stays
            pass
        """,
    "under another name": """
        import os, pytest as pt
        +@pt.mark.spec("PAY-01")
        async def test_it(): ...
        """,
    "after the standard library": """
        '''Payments.'''
        from __future__ import annotations

        import os
        +
        +import pytest

        from shop import pay


        +@pytest.mark.spec("PAY-01")
        def test_it(): ...
        """,
    "before the project's imports": """
        #!/usr/bin/env python
        +import pytest
        +
        from . import pay
        +@pytest.mark.spec("PAY-01")
        def test_it(): ...
        """,
    "a comment stays on the first test": """
        # coding: utf-8
        +import pytest
        +
        +
        # PAY-07
        +@pytest.mark.spec("PAY-01")
        def test_it(): ...
        """,
    "imported too late or only inside": """
        +import pytest
        +
        +
        +@pytest.mark.spec("PAY-01")
        def test_it():
            import pytest
        import pytest
        """,
    "above other decorators, with tabs": """
        import pytest
        class TestPay:
        \t+@pytest.mark.spec("PAY-01")
        \t@pytest.mark.parametrize("a", [1,
        \t   2])
        \tdef test_it(self, a): ...
        """,
    "below staticmethod": """
        import pytest
        class TestPay:
          @staticmethod
          +@pytest.mark.spec("PAY-01")
          def test_it(): ...
        """,
    "below its other markers": """
        import pytest
        @pytest.mark.spec('PAY-09')
        +@pytest.mark.spec("PAY-01")
        def test_it(): ...
        """,
    "only that one of two namesakes": """
        import pytest
        class TestA:
            def test_it(self): ...
        class TestB:
            +@pytest.mark.spec("PAY-01")
            def test_it(self): ...
        """,
    "marked already": """
        from pytest import mark
        @mark.spec("PAY-09", 'PAY-01')
        def test_it(): ...
        """,
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_marker_and_its_import_are_added(tmp_path, layout, newline):
    lines = dedent(LAYOUTS[layout]).strip().split("\n")
    before = "".join(line + newline for line in lines if not line.lstrip().startswith("+"))
    after = "".join(line.replace("+", "") + newline for line in lines)
    assert marked(tmp_path, before.encode()).decode() == after
    assert marked(tmp_path, after.encode()).decode() == after


@pytest.mark.parametrize(
    ("header", "encoding"), [("", "utf-8-sig"), ("# coding: latin-1\n", "latin-1")]
)
def test_encoding_mixed_line_ends_and_a_missing_last_one_are_kept(tmp_path, header, encoding):
    head, test = f"{header}import pytest\nX = 'café'\r\n", "def test_it(): ..."
    expected = f'{head}@pytest.mark.spec("é:1")\n{test}'
    assert marked(tmp_path, (head + test).encode(encoding), ["é:1"]) == expected.encode(encoding)


@given(st.text(min_size=1))
def test_any_id_reads_back_from_a_file_of_any_encoding(tmp_path_factory, name):
    source = b"# coding: ascii\ndef test_it(): ...\n"
    module = ast.parse(marked(tmp_path_factory.mktemp("ids"), source, [name]))
    assert module.body[-1].decorator_list[0].args[0].value == name


def test_a_file_that_would_change_elsewhere_is_refused(tmp_path):
    # cp932 has two spellings of this sign, and Python writes only the other.
    source = b"# coding: cp932\nX = '\x87\x90'\ndef test_it(): ...\n"
    with pytest.raises(InputError, match="add the marker by hand"):
        marked(tmp_path, source)
