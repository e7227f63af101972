import re
import runpy

import pytest


@pytest.mark.parametrize("page", ["docs/python.md", "crates/python/README.md"])
def test_the_examples_run(root, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (root / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        (tmp_path / "example.py").write_text(example, "utf-8")
        runpy.run_path("example.py")
