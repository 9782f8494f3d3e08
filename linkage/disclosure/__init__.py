"""The second layer of review, on the site's side. It relays requests and sealed answers, and can open none."""
