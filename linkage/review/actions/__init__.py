"""What reviewers and coordinators do in a review."""

from .answers import REASONS, answer_pair, last_answer, restore_skipped, undo_answer
from .leases import held_pair, release_pair, take_pair
from .oversight import choose_threshold, open_sample, rule_on_pair
from .referrals import hand_back, mark_requested, record_disclosed, to_disclose

__all__ = [
    "REASONS",
    "answer_pair",
    "choose_threshold",
    "hand_back",
    "held_pair",
    "last_answer",
    "mark_requested",
    "open_sample",
    "record_disclosed",
    "release_pair",
    "restore_skipped",
    "rule_on_pair",
    "take_pair",
    "to_disclose",
    "undo_answer",
]
