import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def by_name(lines):
    return {canonicalize_name(r.name): r.specifier for r in map(Requirement, lines)}


def test_every_direct_dependency_has_a_ceiling_and_nothing_else_has():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    declared = by_name(line for group in groups for line in group)
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    ceilings = by_name(line for line in lines if not line.startswith("#"))
    assert ceilings.keys() == declared.keys() - {"filecontent"}
    for name, ceiling in ceilings.items():
        assert [bound.operator for bound in ceiling] == ["<"], name
        assert all(b.version in ceiling for b in declared[name] if b.operator == ">="), name
