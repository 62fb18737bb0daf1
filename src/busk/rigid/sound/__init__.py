"""How solids sound: modes or a model, driven by the forces of their own contacts.

A blow is Hertz's pulse, with the step's impulse. In scraping and rolling the mass rides on the contact's
spring while a rough profile passes at the measured speed. A texture gives a small blow for each grain, and a
steady load is not heard. A free solid also clicks as it is jerked, which is all that is heard of a marble.

A mesh or a compound rings as a block of its length and width, and of its ratio of volume to area. A model
takes the place of the modes, at a level that a trial tap sets, less whatever it would play untouched. Ringing
does not act back on the rigid bodies, and only the hand's touch damps it.
"""
