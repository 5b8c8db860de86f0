# A deployment's config. docs/deployment.md says how to start it, and docs/configuration.md lists every key.
# The daemon reads this file at its start. `sweepgate doctor` checks it.

timezone: Asia/Seoul # for the schedules, and for the parser's clock
store: ../snapshots

parser:
  repo: ${PARSER_REPO} # a git URL, set in .env, since it may hold a token
  adapter: adapter.mjs
  key: [id] # what identifies a record on a page

capture: # for all sources
  schedule: "0 */6 * * *"
  delay: 1s # between requests to one host

keep: { daily: 7, monthly: 12 } # without this line, no snapshot is ever deleted

sources: []
# sources:
#   - id: north-shop
#     url: https://shop.example/events
#     next: ".paging a.next"
#     mustMatch: "ul.prdList" # a page without it is quarantined

sweeps:
  - name: nightly
    schedule: "0 3 * * *"
    capture: true # take fresh snapshots first
    baseline: main # what is in production now. It is pinned at the first start; from then on, the promoted build
    candidate: main
    promote: auto # or manual

server:
  publicUrl: ${PUBLIC_URL} # alerts link here
