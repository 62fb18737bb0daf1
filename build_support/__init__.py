"""What the build hook makes: the figure and the viewer. `python -m build_support` makes them by hand."""
