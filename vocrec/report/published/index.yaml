# The papers' figures that a report sets beside a run, by data set and task. Each names a table in
# this folder and its columns. `group` chooses some of its lines, and `row` one that stands for the mean.
voc07:
  classification:
    - {table: table-3.2, columns: [FisherVector, SuperCoding], protocol: &voc07 trainval → test}
    - {table: table-4.4, columns: [FVSPM, GHM ObjHierarchy], protocol: *voc07}
    - {table: regions-table-1, columns: [(6) +CRF], protocol: *voc07}
    - {table: table-7.2, group: voc07, columns: [Whole system], protocol: *voc07}
  detection:
    - {table: table-6.3, columns: [EMAS, Part model], protocol: *voc07}
    - {table: table-5.4, columns: [CtxSVM_AMM], protocol: *voc07}
voc10:
  classification:
    - {table: table-5.1, group: Classification, columns: [Baseline, CtxSVM_AMM], protocol: train → val}
    - {table: table-4.5, columns: [GHM ObjHierarchy], protocol: trainval → test}
  detection:
    - {table: table-5.1, group: Detection, columns: [Baseline, CtxSVM_AMM], protocol: train → val}
voc11:
  classification:
    - {table: table-7.2, group: voc11, columns: [Whole system], protocol: trainval → test}
sun09:
  classification:
    - {table: table-5.7, group: Classification, row: "", columns: [Baseline, CtxSVM_AMM], protocol: train → test}
  detection:
    - {table: table-6.4, columns: [EMAS, Part model], protocol: train → test}
sun397:
  classification:
    - {table: table-3.3, group: dSIFT+CM, row: FV+SC, columns: ["50"], protocol: 50 training images a class}
flowers17:
  classification:
    - {table: table-4.3, group: flowers17, row: FVSPM, columns: [Accuracy], protocol: &flowers the publisher's splits}
    - {table: table-4.3, group: flowers17, row: GHM LocSaliency, columns: [Accuracy], protocol: *flowers}
flowers102:
  classification:
    - {table: table-4.3, group: flowers102, row: FVSPM, columns: [Accuracy], protocol: *flowers}
    - {table: table-4.3, group: flowers102, row: GHM LocSaliency, columns: [Accuracy], protocol: *flowers}
cub200_2010:
  classification:
    - {table: table-4.2, row: FVSPM, columns: [Accuracy], protocol: &cub 20 training images a class}
    - {table: table-4.2, row: GHM Object, columns: [Accuracy], protocol: *cub}
