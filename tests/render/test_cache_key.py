from acron.render.cache_key import CacheKey, Near


def key(revision, x, y, tolerance=5.0):
    return CacheKey(exact=(revision,), near=(Near(values=(x, y), tolerance=tolerance),))


def test_inputs_may_drift_together_by_less_than_the_newer_tolerance():
    assert key(0, 0, 0).matches(key(0, 3, 3.9))
    assert not key(0, 0, 0).matches(key(0, 3, 4))
    assert not key(0, 0, 0).matches(key(0, 1, 1, tolerance=1.0))


def test_a_key_of_another_kind_never_matches():
    assert not key(0, 0, 0).matches(key(1, 0, 0))
    assert not key(0, 0, 0).matches(CacheKey(exact=("tile",)))
