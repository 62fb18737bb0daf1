"""`busk live`: its session, and the equipment that it may use."""
