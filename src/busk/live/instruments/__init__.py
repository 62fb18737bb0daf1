"""The instruments of a live scene: played by a held tool, or by their simulated musicians.

With each new note, a musician plans the last two seconds and all that is to come again, and the old motion
fades into the new. A timpanist's drum is set directly where the plan has no time for a foot. A live
musician's hands are not untangled, and never rest.
"""
