"""MusicXML: from the file, to what stands on its pages, to the order of playing, to notes in seconds."""
