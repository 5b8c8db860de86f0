# This project's own guards. scripts/probe-ci checks them.
guards:
  - { files: [src/core, src/audit/rules, src/probe/rules], forbid: wall-clock, reason: a decision is given its time }
  - {
      files: [src/core, src/audit/rules, src/probe/rules],
      forbid: randomness,
      reason: the same outcomes must give the same verdict,
    }
  - { files: [test/core, test/probe], forbid: wall-clock, reason: these tests must not depend on the day }
  - files: [src]
    symbol: saveRelease
    onlyIn: [recordRelease]
    reason: every release owes its deliveries
  - files: [src]
    symbol: recordRelease
    onlyIn: [promote, rollback, pinBaseline]
    reason: nothing else may move the baseline
  - files: [src/jobs/release/promote.ts]
    in: promote
    call: promotionRefusalOf
    before: recordRelease
    reason: only a sweep that passed, or an override, is promoted
  - files: [src/jobs/sweep/sweep.ts]
    in: compareBuilds
    call: confirm
    before: reportOn
    reason: no verdict rests on changes that were seen only once
  - files: [src/jobs/sweep/sweep.ts]
    in: compareBuilds
    call: askWhatIf
    before: reportOn
    reason: no verdict rests on the stored pages alone
  - files: [src/jobs/sweep/sweep.ts]
    in: compareBuilds
    call: runTogether
    before: reportOn
    reason: no verdict rests on each source alone
