"""`--spec-budget`: the sensor stops when its time is up, but not before it has got somewhere."""

from time import monotonic, time

from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.workers.pool import Pool


class Budget:
    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds
        self._end = monotonic() + (seconds or 0.0)
        self._has_advanced = False

    @property
    def is_set(self) -> bool:
        return self._seconds is not None

    @property
    def is_spent(self) -> bool:
        return self.is_set and self._has_advanced and monotonic() >= self._end

    @property
    def end_by_the_clock(self) -> float | None:
        """For another process, whose monotonic clock need not be ours."""
        return time() + self._end - monotonic() if self.is_set else None

    def advance(self, pool: Pool | None = None) -> None:
        """Something was found that the next run can start from. `pool` may now be cut short."""
        self._has_advanced = True
        if pool and self.is_set:
            pool.stop_at(self._end, self._error())

    def enforce(self, pool: Pool) -> None:
        """Before work whose results are stored one by one, so that little is lost at the end."""
        self.check()
        if self._has_advanced:
            self.advance(pool)

    def check(self) -> None:
        if self.is_spent:
            raise self._error()

    def _error(self) -> SensorError:
        return SensorError(
            f"the sensor's budget of {self._seconds:g} seconds was spent",
            "run again, which goes on from the cache; or raise --spec-budget, or use shards",
        )
