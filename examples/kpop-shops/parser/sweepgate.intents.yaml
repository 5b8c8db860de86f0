# What this change is meant to do. Each intent names the records, the field and the direction, so that nothing else
# can hide behind it. None has a count, because the simulated shops come in any size.
intents:
  - id: open-range-start
    reason: '"2026.06.02~" gives the day on which entries open'
    where: { title: { matches: '\d~\]' } }
    field: period.startsAt
    from: null
    to: { matches: 'T00:00:00\+09:00$' }

  - id: open-range-end
    reason: '"2026.06.02~" gives no end date'
    where: { title: { matches: '\d~\]' } }
    field: period.endsAt
    to: null

  - id: open-range-status
    reason: An event with no end date has not expired
    where: { title: { matches: '\d~\]' } }
    field: status
    from: expired
    to: active

  - id: sold-out-suffix
    reason: Some shops put [품절] (sold out) at the end of the title
    where: { title: { matches: '\[품절\]$' } }
    field: status
    from: active
    to: sold_out

  - id: release-date-end
    reason: The dash between artist and album is no range, so a release date (발매) is no end date
    where: { title: { matches: '발매\] .+ - ' } }
    field: period.endsAt
    to: null

  - id: release-date-status
    reason: An album stays on sale after its release date
    where: { title: { matches: '발매\] .+ - ' } }
    field: status
    from: expired
    to: active
