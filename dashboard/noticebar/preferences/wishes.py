from noticebar.preferences.effective import effective_preferences as wishes
from noticebar.preferences.effective import is_required

__all__ = ["is_required", "wishes"]
