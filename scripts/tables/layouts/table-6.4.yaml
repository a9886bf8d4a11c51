title: "Table 6.4: detection on SUN09"
published: "Chen 2013, Table 6.4 and section 6.5.4. SUN09, train → test. The means are over all 107 classes."
overrides: [dataset=sun09]
varies: [experiment, task, detector]
per_class: true
columns:
  EMAS: [experiment=ch6_emas]
  Part model: [task=detection, detector=dpm]
uncoded: [Part model]
other_means:
  mean without context: map_no_context
notes:
  - The thesis's table has 20 classes of varied shape, whose means are 21.4 for EMAS and 17.1 for the part model. Our copy of it lacks the names of four, whose figures are left out.
