from .answering import answer_request, decline_request, download_request, open_requests
from .asking import Budget, ask, plan, visible_budgets
from .cards import card_of, personal_pack, send_card
from .closing import drop_batch, sweep
from .deciding import download_batch, send_decisions

__all__ = [
    "Budget",
    "answer_request",
    "ask",
    "card_of",
    "decline_request",
    "download_batch",
    "download_request",
    "drop_batch",
    "open_requests",
    "personal_pack",
    "plan",
    "send_card",
    "send_decisions",
    "sweep",
    "visible_budgets",
]
