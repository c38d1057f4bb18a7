"""Reach a Dask cluster, for the simulations of a run."""

import contextlib
import importlib.util
from collections.abc import Iterator
from concurrent.futures import Executor

from montmort.errors import InvalidArgument

_PATIENCE = 10


@contextlib.contextmanager
def executor_at(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    if importlib.util.find_spec("distributed") is None:
        raise InvalidArgument("--scheduler needs the extra 'dask', which is not installed")
    from distributed import Client

    try:
        client = Client(address, timeout=_PATIENCE)
    except (OSError, ValueError) as error:
        raise InvalidArgument(f"no Dask scheduler answers at {address!r}: {error}") from error
    with client:
        # A task gives a cluster that grows on demand its reason to start a worker.
        errand = client.submit(int, pure=False)
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise InvalidArgument(
                f"the Dask scheduler at {address!r} has had no worker for {_PATIENCE} s; "
                "start one with `dask worker ADDRESS`"
            ) from None
        errand.release()
        yield client.get_executor()
