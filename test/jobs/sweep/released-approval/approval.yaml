approvals:
  - id: ended-events-and-west-s-new-d8600e
    reason: Ended events, and west's new layout
    changes:
      - title: status changed
        share: 4 of 55
        sources: { north: 4 of 40 }
        examples:
          - 'north, id 0: "active" -> "expired"'
          - 'north, id 1: "active" -> "expired"'
          - 'north, id 2: "active" -> "expired"'
        fields: [status]
        kind: changed
        shape: value
        transitions:
          - '"active" -> "expired"'
      - title: source redesigned
        share: 4 of 4
        sources: { west: 4 of 4 }
        examples:
          - 'west: "3 records" -> (absent)'
          - "west, id 1, price: (absent) -> 1"
          - 'west, id 1, title: (absent) -> "Album 1"'
        kind: redesigned
        source: west
        setsAside: 2026-03-01T00:00:00.000Z
    waivers:
      - code: untested
        subjects: [parse.mjs]
    asOf: 2026-03-01T00:00:00.000Z
    code: e7cb99aa32
    reviewed:
      sample: DzifE9w+as3QJRuIu/k2GNAhnigoqZFYAeV47y/ZOMSLtK5agJHyAVPy7YbsShpRN5xsTlDYsSbQPRHznpN06dANliTvtp8+ V+04C+UV/tLEh8Fd7PRnSTag4KNLoC7uovrb/OFhafdWdwA4iZ8=
    seal: 106b0934 1ee44a2a 6c5ce2ff 038f22c0 20d72b91 f4634462 54e88415 37e4d778
