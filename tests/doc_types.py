"""Run mypy and pyright on the examples in docs/integrations.md, each section as one program."""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PAGE = Path(__file__).parents[1] / "docs" / "integrations.md"
CHECKERS = (["mypy", "--strict"], ["pyright", "--pythonpath", sys.executable])

if __name__ == "__main__":
    os.environ["PYRIGHT_PYTHON_IGNORE_WARNINGS"] = "1"  # or it asks online for a newer release
    with TemporaryDirectory() as folder:
        for section in re.split(r"(?m)^## ", PAGE.read_text("utf-8")):
            if code := re.findall(r"(?ms)^```python\n(.*?)^```", section):
                title = re.sub(r"\W", "_", section.partition("\n")[0].lower())
                Path(folder, f"with_{title}.py").write_text("\n".join(code), "utf-8")
        runs = [subprocess.run([sys.executable, "-m", *tool, folder]) for tool in CHECKERS]
    sys.exit(any(run.returncode for run in runs))
