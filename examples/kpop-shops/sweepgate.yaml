# Enough for the golden set and the probes. Sweeps also need the simulator's `sources` and a repository: see README.md.
timezone: Asia/Seoul
parser:
  repo: parser
  adapter: parser/adapter.mjs
  key: [id]
golden: parser/golden/golden.yaml
