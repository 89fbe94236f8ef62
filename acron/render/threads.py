"""A background worker on a threaded Panda3D task chain."""

import atexit
import itertools
import threading
import time
from collections.abc import Callable

from panda3d.core import AsyncTask, AsyncTaskManager, PythonTask

_serial = itertools.count()


class Worker:
    """Runs a job whenever the main thread wakes it."""

    def __init__(self, name: str, job: Callable[[], None], rest_share: float = 0.0) -> None:
        """After a job, the worker rests for `rest_share` times as long as it took."""
        self._job, self._rest_share = job, rest_share
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._failure: BaseException | None = None
        self._manager = AsyncTaskManager.get_global_ptr()
        self._chain = self._manager.make_task_chain(f"acron {name} {next(_serial)}")
        self._chain.set_num_threads(1)
        self._task = PythonTask(self._run, f"acron {name}")
        self._task.set_task_chain(self._chain.name)
        self._manager.add(self._task)
        atexit.register(self.stop)

    def wake(self) -> None:
        """Have the job run, or raise here what it last raised: Panda3D would only run it again."""
        if self._failure:
            raise self._failure
        self._woken.set()

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._stopping.set()
        self._woken.set()
        self._chain.stop_threads()  # waits for the job, with the GIL released
        self._task.remove()
        self._manager.remove_task_chain(self._chain.name)
        self._task.set_function(None)  # Python's collector cannot see this cycle.

    def _run(self, _: PythonTask) -> int:
        # Never block for long: the task manager joins this thread when it stops.
        if not self._woken.wait(0.05):
            return AsyncTask.DS_cont
        self._woken.clear()
        if self._stopping.is_set():
            return AsyncTask.DS_done
        started_s = time.perf_counter()
        try:
            self._job()
        except BaseException as error:
            self._failure = error
            return AsyncTask.DS_done
        self._stopping.wait(self._rest_share * (time.perf_counter() - started_s))
        return AsyncTask.DS_done if self._stopping.is_set() else AsyncTask.DS_cont
