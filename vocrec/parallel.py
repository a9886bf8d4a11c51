"""Threads whose number changes no result."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache, lru_cache
from weakref import WeakKeyDictionary

from threadpoolctl import ThreadpoolController

from vocrec.errors import require

#: Called once for each unit of a long job that is finished.
type Tick = Callable[[], object]


#: Opens a progress bar from its title, its total and the name of its unit.
type Progress = Callable[[str, int, str], AbstractContextManager[Tick]]


def no_tick() -> None:
    """The default `Tick`: nobody is watching."""


def no_progress(title: str, total: int, unit: str) -> AbstractContextManager[Tick]:
    return nullcontext(no_tick)


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS rounds differently on more threads, and they would compete with ours."""
    return _libraries().limit(limits=1, user_api="blas")


@cache  # finding them takes as long as encoding a small image
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def built_once[Item, Result](build: Callable[[Item], Result]) -> Callable[[Item], Result]:
    """Keeps the last few results. Threads that want one that is being built wait for it."""
    cached, lock = lru_cache(maxsize=8)(build), threading.Lock()

    def get(item: Item) -> Result:
        with lock:
            return cached(item)

    return get


def built_for_each[Item, Result](build: Callable[[Item], Result]) -> Callable[[Item], Result]:
    """As `built_once`, but a result is kept for just as long as its item lives."""
    built: WeakKeyDictionary[Item, Result] = WeakKeyDictionary()
    lock = threading.Lock()

    def get(item: Item) -> Result:
        with lock:
            if item not in built:
                built[item] = build(item)
            return built[item]

    return get


def usable_cores() -> int:
    """A cluster's scheduler may grant only some."""
    return os.process_cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    """Runs tasks on `threads` threads.

    Callers cut work into pieces of a fixed size and reduce the results in the order given, so
    the outcome is the same for any number of threads. That also needs `one_blas_thread`.
    """

    threads: int = 1

    def __post_init__(self) -> None:
        require(self.threads >= 1, "threads must be at least 1")

    def map[Item, Result](
        self, task: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Results in the order of `items`, with few enough ahead to bound memory."""
        if self.threads == 1:
            yield from map(task, items)
            return
        pool = ThreadPoolExecutor(self.threads)
        try:
            ahead: deque[Future[Result]] = deque()
            for item in items:
                ahead.append(pool.submit(task, item))
                if len(ahead) >= 4 * self.threads:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def run[Item](self, task: Callable[[Item], object], items: Iterable[Item]) -> None:
        """`map` for tasks that write their results in place."""
        deque(self.map(task, items), maxlen=0)


SERIAL = Workers()
