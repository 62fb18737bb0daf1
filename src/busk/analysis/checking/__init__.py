"""The motion checker: what is inside what, and which joints do what no human joint can.

It reads the simulated poses, and never the plan. Each stick, mallet, shaker and bow is a chain of capsules
that fills its mesh, and each finger is three. They are held against each other and against the triangles that
are drawn. Skin moves as a rigid patch for each bone. Palms, arms and legs are only obstacles, and joints that
are posed and not simulated are not checked.
"""
