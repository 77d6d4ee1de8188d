"""Fitting a conversation to what a model accepts. Nothing here knows how an API spells it."""

from ..models.profile import Profile, profile_of
from .conversation import checked_messages
from .forms import Terms
from .reductions import fit
from .report import Delivery, Report
from .reporting import report_of
from .turns import Media, Result, Turn, TurnText, content_of

__all__ = [
    "Delivery",
    "Media",
    "Profile",
    "Report",
    "Result",
    "Terms",
    "Turn",
    "TurnText",
    "checked_messages",
    "content_of",
    "fit",
    "profile_of",
    "report_of",
]
