"""Skeletons, figures, inverse kinematics and torques.

A drummer has 37 joints in MuJoCo: seven in the spine and neck, eight in each arm, one at each stick's
fulcrum, and six in each leg. The limbs weigh as in de Leva (1996). Each millisecond:

1. Inverse kinematics takes one step towards the gesture (`kernels/ik.py`).
2. The torques are the inverse dynamics of that motion, plus feedback. Each joint has a human limit of torque
   and of speed, and one that is too weak falls behind while the others keep their course.
3. The fingers, or the ankle, leave a contact alone, and then steer the tip from wherever the head threw it
   (`kernels/guidance.py`).

With kinematic motion, every joint is put where step 1 says. Only sticks and feet keep their inertia, so they
still sound by contact and still rebound.
"""
