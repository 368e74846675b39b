import contextlib

import pytest

pytest.register_assert_rewrite("serving")
from serving import REST, serving


@pytest.fixture
def serve(tmp_path):
    """Starts servers, and stops them when the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda command, *flags, **options: stack.enter_context(
            serving(command, tmp_path, *flags, **options)
        )


@pytest.fixture
def api(serve):
    return serve(REST)
