"""DIMPLE's protocol (Sinclair and Wanderley 2007) and what busk adds to it: the meaning of each address."""
