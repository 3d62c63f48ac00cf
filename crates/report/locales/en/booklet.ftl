booklet-title = Pareidolia test
booklet-say = Say to the participant:
booklet-script = “You will see pictures, one at a time. Some have a face in them, and some do not. Tell me whether you see a face. If you do, please point to it.”
booklet-apart = Take the score sheet and the key from the back, and keep them out of the participant's sight.
booklet-feedback = After each practice picture, say whether the answer was right and show any face. After that, give no feedback.
booklet-time = Allow up to 30 seconds for each picture. Keep it upright.
booklet-record = Record each answer on the score sheet. Afterwards, score it with the key, or enter it as a paper test in the examiner pages.
booklet-size = Print single-sided at actual size (100%). This line then measures 100 mm, and the first picture { $width } × { $height } mm.
booklet-research = For research. This test does not diagnose.
booklet-no-cut-off = For research. This test does not diagnose, and generated pictures have no validated cut-off.
booklet-practice = Practice { $n }

booklet-score-sheet = Score sheet
booklet-participant = Participant id
booklet-date = Date
booklet-examiner = Examiner
booklet-visit = Visit
booklet-marking = Tick one box for each picture. After a yes, circle each place that the participant points to.
booklet-time-out = Time-out

booklet-key = Key
booklet-illusions = Illusions (of { $noise })
booklet-hits = Hits (of { $signal })
booklet-misses = Misses (of { $signal })
booklet-time-outs = Time-outs
booklet-scoring = An illusion is a yes to a picture with no face. A hit is a yes that points inside the outline; a no, or a yes that points elsewhere, is a miss. A time-out is neither right nor wrong. Practice is not scored.
booklet-face = FACE
booklet-no-face = no face
