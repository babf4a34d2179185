"""Which notices are noise: figures by kind and day, added up from the delivery log."""
