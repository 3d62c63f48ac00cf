map-title = Map of the reference people
map-resemblance = Answers more like group { $group } →
map-readiness = Sees more faces →
map-first = First coordinate
map-second = Second coordinate
map-boundary = Equally like both
map-person = This participant
