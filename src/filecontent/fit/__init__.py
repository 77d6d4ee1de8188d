"""Fitting a conversation to what a model accepts. Nothing here knows how an API spells it."""

from .plan import Plan, checked_messages
from .profile import Profile
from .profiles import profile_of
from .report import Delivery, Report
from .turns import Media, Result, Text, Turn, content_of

__all__ = [
    "Delivery",
    "Media",
    "Plan",
    "Profile",
    "Report",
    "Result",
    "Text",
    "Turn",
    "checked_messages",
    "content_of",
    "profile_of",
]
