"""A damaged or edited model file is refused or is sound. It never reaches a kernel unchecked."""

import copy
import os
import pickle
import random
from contextlib import suppress

import kept
import numpy as np
import pytest

import glasswood as gw

FILES = sorted(kept.CURRENT.glob("*.gw"))
N_EDITS = int(os.environ.get("GLASSWOOD_EDITS", 25))
STAND_INS = [None, True, 0, 1, -1, 3, 2**31, 2**70, 0.5, "", "shop", [], [0], {}, {"number": "nan"}]

each_file = pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
pytestmark = pytest.mark.filterwarnings("ignore::glasswood.DataWarning", "ignore::RuntimeWarning")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.gw"


def forests_of(model):
    is_model = isinstance(model, gw.Model)
    forest = getattr(model.predictor, "forest", None) if is_model else model.forest_
    calibration = model.calibration if is_model else model.calibration_
    return filter(None, [forest, getattr(calibration, "reach", None)])


def assert_sound(forest):
    """All that the walk takes on trust, checked in a way of its own."""
    features, first_slots, places = forest.orders
    assert all(0 <= feature < forest.n_features for feature in features)
    assert not len(features) or places.shape == (forest.n_trees, first_slots[-1])
    assert first_slots.tolist() == sorted({0, *first_slots.tolist()})
    for number in range(forest.n_trees):
        nodes = forest.tree(number).nodes.tolist()
        for node, (threshold, left, question) in enumerate(nodes):
            assert question // 2 < forest.n_features + len(features)
            assert (threshold, question) == (np.inf, 0) if left == node else node < left
            assert left == node or left + 1 < len(nodes)


def opens(path):
    """If it does, it is sound, and it predicts or refuses the rows in so many words."""
    try:
        model = gw.load(path)
    except gw.InputError:
        return False
    for forest in forests_of(model):
        assert_sound(forest)
    with suppress(gw.InputError):
        kept.answers_of(model, kept.CURRENT / "rows.csv")
    return True


@each_file
def test_any_cut_or_flipped_bit_is_noticed(file, path):
    content, chance = file.read_bytes(), random.Random(0)
    for at in [*range(40), *chance.sample(range(len(content)), 60), len(content) - 1]:
        flipped = bytearray(content)
        flipped[at] ^= 1 << chance.randrange(8)
        for damaged in content[:at], flipped, content + content[: at + 1]:
            path.write_bytes(damaged)
            assert not opens(path)


@each_file
def test_edited_arrays_are_refused_or_sound(file, path):
    (document, arrays), chance = kept.taken_apart(file), random.Random(0)
    pointers = [it for it, key in kept.places_in(document) if key == "at" and all(it["shape"])]
    outcomes = set()
    for _ in range(N_EDITS):
        edited, pointer = bytearray(arrays), chance.choice(pointers)
        size = np.prod(pointer["shape"]) * np.dtype(pointer["array"]).itemsize
        edited[pointer["at"] + chance.randrange(size)] = chance.choice([0, 1, 2, 5, 127, 255])
        outcomes.add(opens(kept.put_together(path, document, bytes(edited))))
    assert True in outcomes


@each_file
def test_edited_documents_are_refused_or_sound(file, path):
    (original, arrays), chance = kept.taken_apart(file), random.Random(0)
    outcomes = set()
    for _ in range(N_EDITS):
        document = copy.deepcopy(original)
        places = list(kept.places_in(document))
        holder, key = chance.choice(places)
        namesakes = [other[its_key] for other, its_key in places if its_key == key]
        holder[key] = copy.deepcopy(chance.choice(chance.choice([STAND_INS, namesakes])))
        if chance.random() < 0.15:
            del holder[key]
        outcomes.add(opens(kept.put_together(path, document, arrays)))
    assert outcomes == {True, False}


def edited(path, name, key, value):
    document, arrays = kept.taken_apart(kept.CURRENT / f"{name}.gw")
    next(it for it, its_key in kept.places_in(document) if its_key == key)[key] = value
    return kept.put_together(path, document, arrays)


@pytest.mark.parametrize(
    ("name", "key", "value", "message"),
    [
        ("forecast", "sql", "town IN (SELECT a FROM read_csv('rows.csv'))", "subquery"),
        ("forecast", "sql", "MAX(town)", "that row alone"),
        ("forest", "family", "Path", "'Path' is an unknown word"),
        ("forest", "n_outputs", 10**12, "limit of 64 GB"),
        ("forest", "n_features", 2**40, "too many"),
        ("forest", "n_features", 1, "cannot be"),
        ("forest", "blocks", [], "a forest is empty"),
        ("forest", "shape", [2**60], "ends after the file"),
        ("tree", "classes", [], "an output has no class"),
        ("classes", "n_indicators", 10**12, "do not fit"),
    ],
)
def test_an_edit_is_refused_with_its_cause(path, name, key, value, message):
    with pytest.raises(gw.InputError, match=f"is damaged: .*{message}"):
        gw.load(edited(path, name, key, value))


@pytest.mark.parametrize("parents", [[0, 0], [1, 1], [0, 3], [0, 255]])
def test_a_tree_cannot_be_made_to_loop_or_point_outside_itself(path, parents):
    document, arrays = kept.taken_apart(kept.CURRENT / "tree.gw")
    at = document["Estimator"]["forest"]["blocks"][0]["parents"]["at"]
    kept.put_together(path, document, arrays[:at] + bytes(parents) + arrays[at + 2 :])
    with pytest.raises(gw.InputError, match="a split or a leaf that cannot be"):
        gw.load(path)


def test_other_files_are_named_for_what_they_are(path):
    with pytest.raises(gw.InputError, match="There is no file"):
        gw.load(path)
    with pytest.raises(gw.InputError, match="Cannot read"):
        gw.load(path.parent)
    path.write_bytes(pickle.dumps(gw.RandomForestRegressor()))
    with pytest.raises(gw.InputError, match="is not a Glasswood model"):
        gw.load(path)
    with pytest.raises(gw.InputError, match=r"of version 999, .* newer release"):
        gw.load(kept.put_together(path, {"new": "thing"}, b"", version=999))
