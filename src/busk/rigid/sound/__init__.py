"""How solids sound: modes or a model, driven by the forces of their own contacts."""
