"""The few names that users import, and the way from a source to a take.

To follow one note, start at `commands.play`. `making.py` takes it through `opening`, `planning`, `performing`
and `measuring`, in that order, and `take.py` hands the result to the writers.
"""
