import gc

import pytest

from tuner.core.garbage import NEW_OBJECTS, fewer_collections


@pytest.mark.parametrize(("usual", "meanwhile"), [(700, NEW_OBJECTS), (0, 0), (10**6, 10**6)])
def test_the_caller_s_setting_comes_back_even_after_an_error(request, usual, meanwhile):
    before = gc.get_threshold()
    request.addfinalizer(lambda: gc.set_threshold(*before))
    gc.set_threshold(usual)
    with pytest.raises(ZeroDivisionError), fewer_collections():
        assert gc.get_threshold()[0] == meanwhile
        raise ZeroDivisionError
    assert gc.get_threshold() == (usual, *before[1:])
