"""The compiled code: its cache, its portability, its bounds, and stopping it."""

import _thread
import os
import platform
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from tables import make_problem

import glasswood as gw
from glasswood.forest import grower

TESTS = Path(__file__).parent
NOTICE = "Compiling Glasswood"

WALK = """
import numpy as np
from glasswood.forest.model import Forest
from glasswood.kernels.nodes import NODE, Trees
stump = np.array([(0.5, 1, 0), (np.inf, 1, 0), (np.inf, 2, 0)], NODE)
trees = Trees(stump, np.array([[0.0], [10], [20]]), np.ones(3))
print(Forest(trees, np.zeros(1, np.int64), 1).predict(np.array([[0.5]]), 1).item())
"""

RANK = """
import numpy as np
from glasswood.forest.ranking import rank_table
print(rank_table(np.array([[1.0], [2.0]]), 1).words[:2].tolist())
"""

FINGERPRINT = """
import hashlib
from tables import forest_for, make_problem
digest = hashlib.sha256()
for criterion in "squared_error", "entropy":
    for n_features in 3, 30, 90:
        features, targets = make_problem(criterion, 3000, n_features, gaps=0.1)
        forest = forest_for(criterion, 2, max_features=0.5).fit(features, targets).forest_
        digest.update(forest.trees.nodes.tobytes() + forest.predict(features, 2).tobytes())
print(digest.hexdigest())
"""


def run(*arguments, **environment):
    command, variables = [sys.executable, *arguments], os.environ | environment
    done = subprocess.run(command, env=variables, cwd=TESTS, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture
def package(tmp_path):
    """A copy of the source with no cache, and the variables that make Python use it."""
    copy = tmp_path / "glasswood"
    shutil.copytree(Path(gw.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    return copy, {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""}


def test_only_the_first_run_compiles_and_only_what_it_needs(package):
    copy, environment = package
    first, second = run("-c", WALK, **environment), run("-c", WALK, **environment)
    assert first.stdout == second.stdout == "10.0\n"
    assert first.stderr.count(NOTICE) == 1
    assert second.stderr == ""
    assert [index.name[:20] for index in copy.rglob("*.nbi")] == ["walk.sum_for_one_row"]


def test_editing_a_helper_in_another_file_renews_the_kernel(package):
    copy, environment = package
    assert run("-c", RANK, **environment).stdout == "[0, 1]\n"
    helper = copy / "kernels/ranks.py"
    helper.write_text(helper.read_text().replace("MISSING = 0", "MISSING = 0  # edited"))
    assert NOTICE in run("-c", RANK, **environment).stderr


def test_kernels_run_where_no_cache_can_be_written(package):
    copy, environment = package
    blocked = copy / "kernels/__pycache__"
    blocked.touch()  # a file in the folder's place stops root too
    done = run("-c", WALK, **environment, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert done.stdout == "10.0\n"
    assert "NUMBA_CACHE_DIR" in done.stderr


@pytest.mark.parametrize(("cpu", "features"), [("haswell", "+avx2,+fma"), ("generic", "")])
def test_other_processors_grow_the_same_bits(cpu, features):
    if cpu == "haswell" and platform.machine() not in ("x86_64", "AMD64"):
        pytest.skip("AVX2 exists only on x86")
    limited = run("-c", FINGERPRINT, NUMBA_CPU_NAME=cpu, NUMBA_CPU_FEATURES=features)
    assert limited.stdout == run("-c", FINGERPRINT).stdout


def test_kernels_stay_within_their_arrays():
    files = "test_growth.py", "test_prediction.py", "test_one_row.py", "test_categories.py"
    done = run("-m", "pytest", "-q", "-p", "no:cacheprovider", *files, NUMBA_BOUNDSCHECK="1")
    assert " passed" in done.stdout


def test_ctrl_c_abandons_the_tree_in_hand_and_starts_no_more(monkeypatch):
    grow_trees, grown, finished = grower.grow_trees, [], threading.Event()

    def interrupted(table, criterion, rules, batch, work, trees, sizes):
        _thread.interrupt_main()
        for _ in range(3000):  # until the main thread has noticed
            if work.stop[0] or finished.wait(0.01):
                break
        grow_trees(table, criterion, rules, batch, work, trees, sizes)
        grown.append(sizes.sum())
        finished.set()

    monkeypatch.setattr(grower, "grow_trees", interrupted)
    with pytest.raises(KeyboardInterrupt):
        gw.RandomForestRegressor(n_jobs=1).fit(*make_problem("squared_error", 1000, 4))
    finished.wait()
    assert grown == [0]
