"""Sharing a web worker among students who drag or fetch films.

Those pages ask again as soon as they are answered, so a dozen of them would take any number of cores, and leave single
changes and jobs to queue. With each answer, such a page is told how long to pause before its next request.
"""

import threading
import time

SHARE = 0.3  # of a worker, for all such pages together
UNPACED = 2  # pages: a lecturer, or a small class, gets every frame
LONGEST_PAUSE = 1.0
RETURN_SECONDS = 0.25  # a page that is back this soon after its pause is in the middle of something


class Pacer:
    def __init__(self) -> None:
        self._due: dict[str, tuple[float, bool]] = {}  # visitor → until when it is expected, whether it came back
        self._lock = threading.Lock()

    def pause(self, visitor: str, arrived: float, cost: float) -> float:
        """Seconds, after a request that took `cost` of processor time. Each page gets an equal part of SHARE."""
        now = time.perf_counter()
        with self._lock:
            came_back = self._due.pop(visitor, (0, False))[0] > arrived
            self._due = {other: due for other, due in self._due.items() if due[0] > now - RETURN_SECONDS}
            crowd = came_back + sum(back for _, back in self._due.values())
            pause = min(cost * (crowd / SHARE - 1), LONGEST_PAUSE) if came_back and crowd > UNPACED else 0
            self._due[visitor] = now + pause + RETURN_SECONDS, came_back
        return pause
