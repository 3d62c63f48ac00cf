# The participant's page. The page itself fills in $n and $of, so they cannot choose a plural.
runner-title = Picture test
runner-rehearsal = Rehearsal: the answers are not counted
runner-needs-script = This page needs JavaScript. Please tell the examiner.
runner-picture = Test picture
runner-overlay = Marks. Arrow keys move the outline, Shift with an arrow resizes it, and the space bar places it.
runner-unsaved = Not connected. Answers are kept on this device.
runner-practice = Practice { $n } of { $of }
runner-progress = { $n } of { $of }

runner-start = Start
runner-continue = Continue
runner-continue-here = Continue here
runner-yes = Yes
runner-no = No
runner-back = Go back
runner-done = Done
runner-clear = Clear
runner-skip = Skip
runner-rest = Pause

runner-welcome = Looking for faces
runner-welcome-back = Let’s carry on
runner-how-look = You will see pictures, one at a time. Some have a face in them, and some do not.
runner-how-none = If you see a face, press Yes. If you do not, press No.
runner-how-points = If you see a face, press Yes, and then touch the face. If you do not, press No.
runner-how-ellipse = If you see a face, press Yes, and drag across it to draw an oval around it. If you do not, press No.
runner-how-rate = Then rate how much it looks like a face, from { $n } to { $of }.
runner-how-fixate = Look at the cross before each picture.
runner-how-sit = Please keep your eyes { $n } cm from the screen.
runner-how-practise = We will begin with some practice.

runner-question = Is there a face in this picture?
runner-mark-points = Touch each face that you see
runner-mark-ellipse = Draw an oval around the face
runner-rate = How much does it look like a face?
runner-unrated = Not rated yet
runner-weak = { $n }: hardly at all
runner-strong = { $n }: just like a face
runner-less = Lower
runner-more = Higher

runner-feedback-signal-right = That’s right. The face is here.
runner-feedback-signal-wrong = This picture has a face. It is here.
runner-feedback-noise-right = That’s right. This picture has no face.
runner-feedback-noise-wrong = This picture has no face.

runner-calibrate = Set the screen size
runner-calibrate-text = Hold a bank card against the screen, and make the blue card the same width.
runner-much-smaller = Much smaller
runner-smaller = Smaller
runner-larger = Larger
runner-much-larger = Much larger

runner-ready = The practice is over
runner-ready-text = Now the test begins. From here on, you will not be told the answers.
runner-break = Time for a break
runner-break-text = You have seen { $n } of { $of } pictures. Rest your eyes, and continue when you are ready.
runner-resting = Paused
runner-resting-text = Take your time. Continue when you are ready.
runner-paused = Paused
runner-paused-text = Please rest for a moment. The examiner will tell you when to go on.
runner-connecting = One moment, please
runner-connecting-text = Connecting to the examiner’s computer.
runner-offline = One moment, please
runner-offline-text = The test will go on when the connection is back.
runner-saving = Please keep this page open
runner-saving-text = There are no more pictures. Your answers are still being sent to the examiner’s computer.
runner-saved = Thank you
runner-saved-text = The test is over, and your answers are saved.
runner-elsewhere = This test is open in another window
runner-elsewhere-text = You can close this one, or continue here instead.
runner-refused = Please tell the examiner
runner-refused-text = The next picture is missing or has changed, so it cannot be shown.
runner-gone = This link is not in use
runner-gone-text = Please ask the examiner for a new one.
