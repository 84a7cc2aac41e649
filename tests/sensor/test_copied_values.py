"""The copies of what a test receives."""

from types import SimpleNamespace

from pytest_specgate.sensor.inside.observing.values import Copier


def test_a_row_reads_the_same_in_whatever_order_its_columns_were_loaded(tmp_path):
    copier = Copier(SimpleNamespace(root=tmp_path, private=tmp_path), [])
    first = SimpleNamespace(_sa_instance_state=object(), town="Ely", bikes=4)
    second = SimpleNamespace(bikes=4, town="Ely", _sa_instance_state=object())
    assert str(copier.copy(first)) == str(copier.copy(second))
    assert 'town="Ely"' in str(copier.copy(first))


def test_a_tuple_key_reads_as_a_test_would_write_it(tmp_path):
    copier = Copier(SimpleNamespace(root=tmp_path, private=tmp_path), [])
    ((suffix, _),) = copier.copy({("Garden", 9): "Ina"}).parts
    assert suffix == '[("Garden", 9)]'


def test_equal_numbers_of_other_types_stay_apart(tmp_path):
    copier = Copier(SimpleNamespace(root=tmp_path, private=tmp_path), [])
    assert str(copier.copy([1, True, 1.0, 0.0, -0.0, 1])) == "[1, True, 1.0, 0.0, -0.0, 1]"
