"""From a pianist's presses to the motion of their whole body.

The steps are `touch`, `presses`, `carriage`, `crossing`, `trunk` and `legs`, and then `arms`. Nothing is
trained for a piece. Each stroke starts early by the action's travel time, and a soft note with no time for
its slow stroke is played louder. The arms are posed two minutes at a time, to bound the memory.

A fingertip pushes only up and down, and slides along a key with no friction. The torso does not collide with
the arms, nor the legs with the piano. The left foot takes the soft pedal and the sostenuto together only to
the same depth.
"""
