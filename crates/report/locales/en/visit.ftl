visit-title = Pareidolia test report
visit-simulated = This participant is simulated. The report says nothing about a real person.
visit-footer = A research tool: it does not diagnose.
visit-rehearsal = Rehearsal
visit-participant = Participant
visit-group = Group
visit-date = Date
visit-visit = Visit
visit-form = Form
visit-protocol = Protocol
visit-on-paper = on paper
visit-short = short test
visit-adaptive = adaptive test

visit-flag-incomplete = Incomplete: the test ended after { $shown } of { $planned } pictures. Nothing has been scaled up.
visit-flag-too-few = Incomplete: too few pictures were answered. Nothing has been scaled up.
visit-flag-voided = This visit is voided, and enters no analysis. Reason: { $void }
visit-flag-under-way = Incomplete: the test is still under way, after { $shown } of { $planned } pictures. Nothing has been scaled up.
visit-flag-reason = Reason: { $reason }
visit-flag-practice = Practice was not passed ({ $right } of { $of } right), so the task may not have been understood.
visit-flag-rehearsal = This was a rehearsal. Its answers enter no analysis.
visit-flag-emulated = These are the answers of a detector that emulates the participant.

visit-illusions = Illusions
visit-hits = Faces found
visit-misses = Faces missed
visit-timeouts = Time-outs
visit-of-noise = of { $count } pictures without a face
visit-of-signal = of { $count } pictures with a face
visit-mislocated = { $count } marked in the wrong place
visit-skipped = and { $count } skipped; left out of the other counts
visit-d-prime = Discrimination d′
visit-d-prime-means = 0 is guessing; any yes counts
visit-d-prime-mislocated = d′ ignores where the marks were: { $count } of the yeses to a real face were in the wrong place.
visit-criterion = Criterion c
visit-criterion-means = below 0 is a readiness to say yes
visit-interval = { $value } (95% interval { $low } to { $high })
visit-faces-seen = Illusory faces in all
visit-median-time = Median time to answer
visit-seconds = { $value } s
visit-mean-rating = Mean rating of a yes
visit-shown-twice = Shown twice

visit-pictures = Pictures
visit-pictures-shown = { $shown } of the { $of } with a face or an illusion, errors first.
visit-pictures-absent = The pictures are not in this study, or have been changed.
visit-key-region = Real face
visit-key-mark = Participant’s mark
visit-caption-false-alarm = { $trial }. Illusion
visit-caption-mislocated = { $trial }. Wrong place
visit-caption-miss = { $trial }. Missed
visit-caption-hit = { $trial }. Found
visit-caption-hit-and-illusion = { $trial }. Found + illusion

visit-resemblance = Whom the answers resemble
visit-resembles-positive = The answers resemble those of group { $group } more than those of the other reference people.
visit-resembles-others = The answers resemble those of the other reference people more than those of group { $group }.
visit-resembles-both = The answers resemble those of group { $group } and of the other reference people about equally.
visit-resembles-nobody = The answers resemble those of none of the reference people, so no probability is given.
visit-resembles-no-answers = No picture was answered, so the answers cannot be placed.
visit-probability = If { $prior } of those tested belong to group { $group }, about { $probability } of those who answer like this do.
visit-nearest = Of the { $of } nearest reference people, { $count } in group { $group }.
visit-rests-on = This rests on { $answers } answers and { $people } reference people ({ $positive } in group { $group }). Model { $model } told them apart with an AUC of { $auc }, where 0.50 is guessing. A resemblance is not a diagnosis.
visit-own-reference = This participant is one of the reference people, which flatters the result.
visit-simulated-model = The reference people are simulated.
visit-model-gone = Model { $model } has been removed or replaced, so the answers cannot be placed on its map.

visit-earlier = Earlier visits
visit-earlier-more = Earlier visits (the latest { $shown } of { $of })
visit-incomplete = incomplete
visit-shortened = short test
visit-said = Said
visit-more-remarks = And { $count } more, on the visit’s page.
visit-notes = Notes

visit-letter = For the clinic letter
visit-letter-result = On a pareidolia test of { $shown } pictures{ $date ->
    [none] {""}
   *[other] {" "}on { $date }
    }, the participant saw an illusory face in { $illusions } of { $noises } pictures without a face and found { $hits } of { $signals } real faces.
visit-letter-unanswered = { $count ->
    [one] One picture was
   *[other] { $count } pictures were
    } not answered.
visit-letter-incomplete = The test was not completed.
visit-letter-cut-short = The test was not completed: { $shown } of its { $planned } pictures were shown.
visit-letter-beside = They also saw an illusory face in { $beside } of the pictures that held a real one.
visit-letter-no-result = A pareidolia test was attempted, but no picture was answered, so it cannot be scored.
visit-letter-voided = This visit is voided.
visit-letter-practice = Practice was not passed.
visit-letter-simulated = The participant is simulated.
visit-letter-caveat = This research test has no validated cut-off and is not diagnostic.
visit-cut-off = Generated forms have no validated cut-off, and those published for the official pictures do not apply to them.
visit-cut-off-short = A short test’s pictures were chosen to be telling, so its counts cannot be compared with a whole form’s.
