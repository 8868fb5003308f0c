"""When an automation runs: a five-field cron expression in a time zone."""

from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import TYPE_CHECKING, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, model_validator

from tarry.domain.base import Input, now

if TYPE_CHECKING:
    from cronsim import CronSim

HOUR = timedelta(hours=1)


class Schedule(Input):
    cron: str = Field(max_length=200, description="Minute, hour, day of month, month and day of week.")
    time_zone: str = Field("UTC", max_length=100, pattern=r"^[A-Z][\w+-]*(/[\w+-]+)*$")

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        from cronsim import CronSimError

        if len(self.cron.split()) != 5:
            raise ValueError("cron needs five fields, as in '0 9 * * MON-FRI'")
        try:
            parsed = self.parsed()
        except ZoneInfoNotFoundError, OSError:
            raise ValueError(f"{self.time_zone} is no time zone. Give one such as Europe/Berlin") from None
        except CronSimError as error:
            raise ValueError(f"cron: {error}") from None
        if min(parsed.days) < 1 or not all(isinstance(day, int) for day in parsed.weekdays):
            raise ValueError("cron: L, W and # are not supported")
        return self

    def parsed(self) -> CronSim:
        """With a seconds field, cronsim drops a time that a clock change skips, as Temporal does."""
        from cronsim import CronSim

        return CronSim(f"0 {self.cron}", now().astimezone(ZoneInfo(self.time_zone)))

    def upcoming(self, count: int) -> list[datetime]:
        cron = self.parsed()
        times = cron if len(cron.hours) == 24 else filter(_is_temporals_choice, cron)
        return [moment.astimezone(UTC) for moment in islice(times, count)]

    def clocks_change_near(self, moment: datetime) -> bool:
        zone = ZoneInfo(self.time_zone)
        before, after = ((moment + side * 3 * HOUR).astimezone(zone).utcoffset() for side in (-1, 1))
        return before != after

    def may_echo(self, moment: datetime) -> bool:
        """When the clocks go back, Temporal can fire a time of day again an hour later."""
        hours, zone = self.parsed().hours, ZoneInfo(self.time_zone)
        hour, before = moment.astimezone(zone).hour, (moment - HOUR).astimezone(zone).hour
        return len(hours) < 24 and (hour not in hours or hour == before)


def _is_temporals_choice(local: datetime) -> bool:
    """Of a time that comes twice, it takes the one whose offset is in force when UTC shows that time."""
    if local.replace(fold=1 - local.fold).utcoffset() == local.utcoffset():
        return True
    return local.replace(tzinfo=UTC).astimezone(local.tzinfo).utcoffset() == local.utcoffset()
