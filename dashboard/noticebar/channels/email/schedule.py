from datetime import datetime

from noticebar.preferences.store import Profile


def after_quiet_hours(instant: datetime, profile: Profile) -> datetime:
    return profile.after_quiet_hours(instant)
