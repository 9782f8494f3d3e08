"""The second layer of review: a custodian seals a few values to a reviewer, who decides in the offline page.

site ─ Request ─▶ custodian ─ sealed answer ─▶ site ─ Batch ─▶ reviewer ─ Decisions ─▶ site
"""
