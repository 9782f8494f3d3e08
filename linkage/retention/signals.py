from django.dispatch import Signal

# Sent inside the transaction, with `project`. A receiver deletes its own rows, and returns their counts by label.
destroying = Signal()
