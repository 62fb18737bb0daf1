"""How solids feel: a proxy that stays on their surfaces, friction, textures, sheets and a grip."""
